"""SciPy's KDTree, on the device."""

import operator
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._cloud import unmasked
from ._errors import ArgumentError, UnsupportedError

_LARGEST = 5e17
_FARTHEST = 1e19


def _finite(values: ArrayLike, name: str) -> NDArray[Any]:
    array = unmasked(values, name)
    if array.dtype.kind not in "iufb":
        raise ArgumentError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)
    if not (-_LARGEST <= array.min(initial=0) and array.max(initial=0) <= _LARGEST):
        raise ArgumentError(
            f"{name} must be finite, and within {_LARGEST:g}; pointcl.knn() passes other points over"
        )
    return array


def _in_three_dimensions(rows: NDArray[Any]) -> NDArray[Any]:
    return rows if rows.shape[1] == 3 else np.pad(rows, ((0, 0), (0, 3 - rows.shape[1])))


def _radii(r: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    radii = np.broadcast_to(np.asarray(unmasked(r, "r"), np.float64), shape).ravel()
    if not (radii >= 0).all():
        raise ArgumentError("r must not be negative or NaN")
    return radii


def _require_euclidean(p: float) -> None:
    if p != 2:
        raise UnsupportedError(f"only Euclidean distances are supported, so p must be 2, not {p}")


class KDTree:
    """Follows scipy.spatial.KDTree, for Euclidean distances in up to three dimensions.

    Distances are float64, but are computed in float32 about the middle of the data. `leafsize`, `eps`,
    `workers` and the other tuning arguments are accepted and ignored: answers are exact, on all cores.
    """

    def __init__(
        self,
        data: ArrayLike,
        leafsize: int = 10,
        compact_nodes: bool = True,
        copy_data: bool = False,
        balanced_tree: bool = True,
        boxsize: ArrayLike | None = None,
        *,
        device: _core.Context | str | int | None = None,
    ) -> None:
        points = _finite(data, "data")
        if points.ndim != 2 or points.shape[1] == 0:
            raise ArgumentError(f"data must have the shape (n, m), not {points.shape}")
        if points.shape[1] > 3:
            raise UnsupportedError(f"data has {points.shape[1]} dimensions, and at most 3 are supported")
        if boxsize is not None:
            raise UnsupportedError("periodic boxes are not supported, so boxsize must be None")
        self.data: NDArray[np.float64] = (np.array if copy_data else np.asarray)(
            points, np.float64, order="C"
        )
        self._index = _core.Index(_in_three_dimensions(points), device=device)
        self.n: int = points.shape[0]
        self.m: int = points.shape[1]
        self.leafsize = leafsize
        self.boxsize = None

    def __reduce__(self) -> tuple[type["KDTree"], tuple[NDArray[Any], int]]:
        return type(self), (self.data, self.leafsize)

    @property
    def mins(self) -> NDArray[np.float64]:
        """The least value on each axis."""
        return np.asarray(self.data.min(axis=0) if self.n else np.zeros(self.m))

    @property
    def maxes(self) -> NDArray[np.float64]:
        """The greatest value on each axis."""
        return np.asarray(self.data.max(axis=0) if self.n else np.zeros(self.m))

    def query(
        self,
        x: ArrayLike,
        k: int | Sequence[int] = 1,
        eps: float = 0,
        p: float = 2,
        distance_upper_bound: float = np.inf,
        workers: int = 1,
    ) -> tuple[Any, Any]:
        """The distances and indices of the k nearest points to each of x (..., m).

        With k = 1 the last axis is dropped. A list for k picks those ranks, from 1. A neighbour that is
        missing, or not nearer than the bound, has the distance infinity and the index n.
        """
        _require_euclidean(p)
        queries, shape = self._queries(x)
        ranks = np.asarray(k)
        if ranks.dtype.kind not in "iu" or ranks.ndim > 1 or ranks.size == 0 or ranks.min() < 1:
            raise ArgumentError(f"k must be an integer from 1, or a list of them, not {k!r}")
        most = int(ranks.max())
        is_self = (
            min(most, self.n) > 1
            and distance_upper_bound > 0
            and np.array_equal(queries[:, : self.m], self.data)
        )
        distances, indices = _core.knn_as_scipy(
            self._index, None if is_self else queries, most, distance_upper_bound
        )
        if ranks.ndim == 1:
            distances, indices = distances[:, ranks - 1], indices[:, ranks - 1]
        if ranks.ndim == 1 or most > 1:
            shape += (distances.shape[1],)
        if not shape:
            return distances.item(), indices[0, 0]
        return distances.reshape(shape), indices.reshape(shape)

    def query_ball_point(
        self,
        x: ArrayLike,
        r: ArrayLike,
        p: float = 2,
        eps: float = 0,
        workers: int = 1,
        return_sorted: bool | None = None,
        return_length: bool = False,
    ) -> Any:
        """The points within r of each of x (..., m): a list for one point, or else an array of lists.

        The lists ascend. r may have a value for each point. `return_length` gives only their lengths.
        """
        _require_euclidean(p)
        queries, shape = self._queries(x)
        radii = _radii(r, shape)
        if return_length:
            return self._counts(queries, radii).reshape(shape)[()]
        asking, rows = self._pairs(queries, radii)
        counts, found = np.bincount(asking, minlength=len(queries)), np.empty(len(queries), object)
        ends, flat = np.cumsum(counts).tolist(), rows.tolist()
        for query, (count, end) in enumerate(zip(counts.tolist(), ends, strict=True)):
            found[query] = flat[end - count : end]
        return found.reshape(shape)[()]

    def query_ball_tree(self, other: "KDTree", r: float, p: float = 2, eps: float = 0) -> list[list[int]]:
        """For each point of this tree, the points of the other within r."""
        return list(other.query_ball_point(self.data, r, p))

    def query_pairs(
        self, r: float, p: float = 2, eps: float = 0, output_type: Literal["set", "ndarray"] = "set"
    ) -> Any:
        """All pairs (i, j) with i < j that are within r of each other."""
        _require_euclidean(p)
        if output_type not in ("set", "ndarray"):
            raise ArgumentError(f"output_type must be 'set' or 'ndarray', not {output_type!r}")
        first, second = self._pairs(_in_three_dimensions(self.data), _radii(r, (self.n,)))
        pairs = np.column_stack([first, second])[first < second]
        return pairs if output_type == "ndarray" else set(map(tuple, pairs.tolist()))

    def count_neighbors(
        self, other: "KDTree", r: ArrayLike, p: float = 2, weights: None = None, cumulative: bool = True
    ) -> Any:
        """How many pairs of a point of this tree and one of the other are within r, or within each r.

        Unless `cumulative`, the radii must ascend, and each counts the pairs beyond the one before.
        """
        if weights is not None:
            raise UnsupportedError("weights are not supported")
        if not cumulative and (np.diff(np.ravel(r).astype(np.float64)) < 0).any():
            raise ArgumentError("r must ascend unless the counts are cumulative")
        counts = [
            operator.index(other.query_ball_point(self.data, radius, p, return_length=True).sum())
            for radius in np.ravel(r)
        ]
        if not np.ndim(r):
            return counts[0]
        return np.array(counts, np.intp) if cumulative else np.diff(counts, prepend=0)

    def _queries(self, x: ArrayLike) -> tuple[NDArray[Any], tuple[int, ...]]:
        queries = _finite(x, "x")
        if queries.shape[-1:] != (self.m,):
            raise ArgumentError(f"x must hold vectors of length {self.m}, and has the shape {queries.shape}")
        return _in_three_dimensions(queries.reshape(-1, self.m)), queries.shape[:-1]

    def _counts(self, queries: NDArray[Any], radii: NDArray[np.float64]) -> NDArray[np.intp]:
        """The device counts, and only the balls that have a point within rounding of their rim are listed."""
        counts, unsure = np.zeros(len(queries), np.intp), np.arange(len(queries))
        if self.n and len(queries) and (radii == radii[0]).all():
            radius = min(radii[0], _FARTHEST)
            inner = radius - 2.0**-18 * (radius + np.linalg.norm(self.maxes - self.mins))
            counts = _core.radius_count(self._index, radius, queries=queries)
            if inner > 0:
                unsure = np.flatnonzero(counts != _core.radius_count(self._index, inner, queries=queries))
        counts[unsure] = np.bincount(self._pairs(queries[unsure], radii[unsure])[0], minlength=len(unsure))
        return counts

    def _pairs(
        self, queries: NDArray[Any], radii: NDArray[np.float64]
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each query's number and each of its neighbours', in ascending order."""
        keys = [np.empty(0, np.intp)]
        # The device takes one radius at a time, so those within a factor of two share a search.
        with np.errstate(divide="ignore"):
            sizes = np.ceil(np.log2(radii))
        for size in np.unique(sizes):
            group = np.flatnonzero(sizes == size)
            widest = radii[group].max()
            offsets, rows, _ = _core.radius_search(
                self._index, min(widest, _FARTHEST), queries=queries[group]
            )
            asking = np.repeat(group, np.diff(offsets))
            # The device widens a radius by its rounding, and SciPy does not.
            steps = self.data[rows] - queries[asking, : self.m]
            inside = np.einsum("ij,ij->i", steps, steps) <= radii[asking] ** 2
            keys.append(asking[inside] * self.n + rows[inside])
        first, second = np.divmod(np.sort(np.concatenate(keys)), max(self.n, 1))
        return first, second
