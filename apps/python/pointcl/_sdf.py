"""Signed distances with their detail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core


@dataclass(frozen=True, kw_only=True)
class SignedDistances:
    """A row for each point. Beyond the band there is no closest point."""

    distances: NDArray[np.float32]
    gradients: NDArray[np.float32]
    """Of unit length."""
    closest_points: NDArray[np.float64]
    triangles: NDArray[np.int32]
    objects: NDArray[np.int32]
    """The numbers of the nearest surfaces."""


def closest_points(
    surfaces: _core.Surface | Sequence[_core.Surface],
    points: ArrayLike,
    *,
    sign: Literal["solid", "sheet", "none"] = "solid",
    band: float | None = None,
) -> SignedDistances:
    """signed_distance(), and where each distance is measured to."""
    distances, gradients, closest, triangles, objects = _core.closest_points(surfaces, points, sign, band)
    return SignedDistances(
        distances=distances, gradients=gradients, closest_points=closest, triangles=triangles, objects=objects
    )
