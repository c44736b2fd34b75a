"""Single sparse layers on features (sites, C). An empty site adds nothing to a result.

pointcl.Network runs whole networks, those with the paper's ground states too.
"""

from ._core import RuleBook, Sites, convolve, convolve_backward, max_pool, max_pool_backward, voxelize

__all__ = ["RuleBook", "Sites", "convolve", "convolve_backward", "max_pool", "max_pool_backward", "voxelize"]
