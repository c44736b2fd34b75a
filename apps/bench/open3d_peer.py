"""Times one task in Open3D for pointcl-bench.

Usage: open3d_peer.py POINTS ANSWER REPEATS TASK [PARAMETER...]

POINTS holds float64 triples. ANSWER gets float64 values: the least time in seconds, then the result.
Each of Open3D's ways to do the task is tried, and the fastest repeated. Only its own call is timed.
"""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import open3d as o3d  # type: ignore[import-not-found]
from numpy.typing import NDArray

Doubles = NDArray[np.float64]


class Way(NamedTuple):
    prepare: Callable[[], Any]
    timed: Callable[[Any], Any]
    answer: Callable[[Any, Any], Any]  # from the results of the other two


def legacy_cloud(points: Doubles) -> Any:
    return o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))


def legacy_and_tensor(points: Doubles, legacy: Any, tensor: Any) -> list[Way]:
    """Each interface comes as its `timed` and `answer`. The tensor one has two precisions."""
    return [
        Way(lambda: legacy_cloud(points), *legacy),
        Way(lambda: o3d.t.geometry.PointCloud(points), *tensor),
        Way(lambda: o3d.t.geometry.PointCloud(points.astype(np.float32)), *tensor),
    ]


def normals(points: Doubles, k: float) -> list[Way]:
    count = int(k) + 1  # Open3D counts the point itself
    search = o3d.geometry.KDTreeSearchParamKNN(count)
    return legacy_and_tensor(
        points,
        (lambda cloud: cloud.estimate_normals(search), lambda cloud, _: cloud.normals),
        (lambda cloud: cloud.estimate_normals(count), lambda cloud, _: cloud.point.normals.numpy()),
    )


def outliers(points: Doubles, legacy: Callable[[Any], Any], tensor: Callable[[Any], Any]) -> list[Way]:
    return legacy_and_tensor(
        points,
        (legacy, lambda _, kept: ~np.isin(np.arange(len(points)), kept[1])),
        (tensor, lambda _, kept: ~kept[1].numpy()),
    )


def statistical(points: Doubles, k: float, multiplier: float) -> list[Way]:
    # The point's zero distance to itself shrinks all spacings alike, which changes no mark.
    return outliers(
        points,
        lambda cloud: cloud.remove_statistical_outlier(int(k) + 1, multiplier),
        lambda cloud: cloud.remove_statistical_outliers(int(k) + 1, multiplier),
    )


def radius(points: Doubles, reach: float, others: float) -> list[Way]:
    # Both count the point itself; the first wants more than its number, the second at least as many.
    return outliers(
        points,
        lambda cloud: cloud.remove_radius_outlier(int(others), reach),
        lambda cloud: cloud.remove_radius_outliers(int(others) + 1, reach),
    )


def distance(points: Doubles) -> list[Way]:
    """From the odd rows to the even ones."""
    even, odd = points[::2].copy(), points[1::2].copy()

    def search(pair: Any) -> Any:
        index = o3d.core.nns.NearestNeighborSearch(pair[0])
        index.knn_index()
        return index.knn_search(pair[1], 1)[1].sqrt()

    return [
        Way(
            lambda: (legacy_cloud(even), legacy_cloud(odd)),
            lambda pair: pair[1].compute_point_cloud_distance(pair[0]),
            lambda _, found: found,
        ),
        Way(
            lambda: [o3d.core.Tensor(half.astype(np.float32)) for half in (even, odd)],
            search,
            lambda _, found: found.numpy(),
        ),
    ]


def thin(points: Doubles, size: float) -> list[Way]:
    """It averages each voxel's points, so there is no answer to compare."""
    both: Any = (lambda cloud: cloud.voxel_down_sample(size), lambda *_: [])
    return legacy_and_tensor(points, both, both)


TASKS: dict[str, Callable[..., list[Way]]] = {
    "normals": normals,
    "statistical": statistical,
    "radius": radius,
    "distance": distance,
    "thin": thin,
}


def run(way: Way) -> Doubles:
    data = way.prepare()
    start = time.perf_counter()
    result = way.timed(data)
    seconds = time.perf_counter() - start
    return np.append(seconds, np.asarray(way.answer(data, result), np.float64))


def main(points: str, answer: str, repeats: str, task: str, *parameters: str) -> None:
    ways = TASKS[task](np.fromfile(points).reshape(-1, 3), *map(float, parameters))
    best, fastest = min(((run(way), way) for way in ways), key=lambda trial: trial[0][0])
    for _ in range(int(repeats) - 1):
        best[0] = min(best[0], run(fastest)[0])
    best.tofile(answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
