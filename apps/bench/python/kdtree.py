"""Times pointcl.KDTree against pykdtree and SciPy: the build and a query of every point, on all cores."""

import argparse
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pointcl
import pykdtree.kdtree
import scipy.spatial  # type: ignore[import-untyped]
from numpy.typing import NDArray

K = 10
LEAF_SIZES = (8, 16, 32)


def ours(xyz: NDArray[Any], queries: NDArray[Any]) -> Any:
    return pointcl.KDTree(xyz).query(queries, K)


def with_pykdtree(xyz: NDArray[Any], queries: NDArray[Any], leaf: int) -> Any:
    return pykdtree.kdtree.KDTree(xyz, leaf).query(queries, K)


def with_scipy(xyz: NDArray[Any], queries: NDArray[Any], leaf: int) -> Any:
    return scipy.spatial.KDTree(xyz, leaf, compact_nodes=False, balanced_tree=False).query(
        queries, K, workers=-1
    )


def contenders(xyz: NDArray[np.float64], queries: NDArray[np.float64]) -> list[tuple[str, Callable[[], Any]]]:
    """Each peer gets its fastest settings. pykdtree also gets float32 offsets, made beforehand."""
    narrow = [(points - np.median(xyz, axis=0)).astype(np.float32) for points in (xyz, queries)]
    return [
        ("pointcl", partial(ours, xyz, queries)),
        *(("pykdtree", partial(with_pykdtree, xyz, queries, leaf)) for leaf in LEAF_SIZES),
        *(("pykdtree", partial(with_pykdtree, narrow[0], narrow[1], leaf)) for leaf in LEAF_SIZES),
        *(("SciPy", partial(with_scipy, xyz, queries, leaf)) for leaf in LEAF_SIZES),
    ]


def race(path: Path, repeats: int, shift: float) -> None:
    xyz = pointcl.read(path, coordinates_only=True).xyz
    queries = xyz + shift
    truth = with_scipy(xyz, queries, 16)[0]
    rounding = 2.0**-21 * np.abs(xyz - np.median(xyz, axis=0)).max()
    first: dict[str, float] = {}
    best: dict[str, float] = {}
    for name, search in contenders(xyz, queries) * repeats:
        # A virtual machine may hand idle memory back to its host, and the first call then pays for new pages.
        seconds = timeit.repeat(search, number=1, repeat=3)
        first[name] = min(first.get(name, np.inf), seconds[0])
        best[name] = min(best.get(name, np.inf), *seconds)
    for name, search in contenders(xyz, queries):
        distances, indices = search()
        to_last = np.linalg.norm(xyz[indices[:, -1]] - queries, axis=1)
        if max(np.abs(distances - truth).max(), np.abs(to_last - truth[:, -1]).max()) > rounding:
            raise SystemExit(f"{path}: the answers of {name} are wrong")
    print(f"{path.name}, {len(xyz):,} points")
    for title, times in (("best", best), ("first of three", first)):
        own = times.pop("pointcl")
        peers = "".join(f"   {name} {time:.3f} s, {time / own:.2f}x" for name, time in times.items())
        print(f"  {title:<16}pointcl {own:.3f} s{peers}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--shift", type=float, default=0, help="moves the queries off the points")
    arguments = parser.parse_args()
    for scan in arguments.scans:
        race(scan, arguments.repeats, arguments.shift)
