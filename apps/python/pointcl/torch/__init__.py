"""Trainable networks whose sampling and search are pointcl's, and checkpoints as model files.

network = pointcl.torch.load("model.safetensors")
network.approximate("edgepc")
pointcl.torch.fit(network, ["room1.ply", "room2.ply"])
network.save("retrained.safetensors")
"""

from importlib.util import find_spec

if not (find_spec("torch") and find_spec("safetensors")):
    raise ModuleNotFoundError("pointcl.torch needs PyTorch and safetensors, which the extra 'torch' installs")

from ._checkpoints import convert, export
from ._dgcnn import DGCNN
from ._load import load
from ._network import PointNetwork
from ._pointnet2 import Level, PointNet2, Scale
from ._sparse import SparseConv, sparse_conv, sparse_max_pool
from ._training import Evaluation, evaluate, fit

__all__ = [
    "DGCNN",
    "Evaluation",
    "Level",
    "PointNet2",
    "PointNetwork",
    "Scale",
    "SparseConv",
    "convert",
    "evaluate",
    "export",
    "fit",
    "load",
    "sparse_conv",
    "sparse_max_pool",
]
