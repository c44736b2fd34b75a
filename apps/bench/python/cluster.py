"""Times jobs on a local Dask cluster beside one process, on a survey made of copies of an airborne scan."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pointcl
import pointcl.dask
from distributed import Client, LocalCluster
from pointcl import survey


def lay_out(scan: Path, across: int, folder: Path) -> list[Path]:
    cloud = pointcl.read(scan)
    home, size = cloud.xyz, np.ptp(cloud.xyz, axis=0).round(2)
    tiles = []
    for column, row in product(range(across), repeat=2):
        cloud.xyz = home + size * [column, row, 0]
        tiles.append(folder / f"{column}-{row}.laz")
        pointcl.write(tiles[-1], cloud)
    return tiles


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(client: Client, tiles: list[Path], folder: Path) -> None:
    single, spread = folder / "single", folder / "spread"

    def files_agree(field: str) -> bool:
        pairs = ([pointcl.read(out / tile.name)[field] for out in (single, spread)] for tile in tiles)
        return all(np.allclose(ours, theirs, rtol=1e-3) for ours, theirs in pairs)

    def show(name: str, alone: float, together: float, agree: bool) -> None:
        if not agree:
            raise SystemExit(f"{name}: the results differ")
        rates = [f"{points / seconds / 1e6:6.2f}" for seconds in (alone, together)]
        print(f"{name:<10}million points a second: {rates[0]} in one process, {rates[1]} by Dask", flush=True)

    # These load the kernels into the cache.
    survey.density(tiles[0], tile_points=10**6)
    survey.infer("airborne", tiles[0])

    alone, verdict = timed(lambda: survey.coverage(tiles, spacing=0.5))
    together, again = timed(lambda: pointcl.dask.coverage(client, tiles, spacing=0.5))
    points = verdict.report.points
    print(
        f"{len(tiles)} tiles, {points:,} points, {sum(map(os.path.getsize, tiles)) / points:.1f} bytes each"
    )
    show("coverage", alone, together, (verdict.verdict, verdict.overall) == (again.verdict, again.overall))
    alone, _ = timed(lambda: survey.density(tiles, out_dir=single))
    together, _ = timed(lambda: pointcl.dask.density(client, tiles, out_dir=spread))
    show("density", alone, together, files_agree("density"))
    alone, _ = timed(lambda: survey.infer("airborne", tiles, out_dir=single))
    together, _ = timed(lambda: pointcl.dask.infer(client, "airborne", tiles, out_dir=spread))
    show("infer", alone, together, files_agree("classification"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", type=Path)
    parser.add_argument("--across", type=int, default=5, help="tiles along each side")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    loopback = "127.0.0.1:0"
    cluster = LocalCluster(
        n_workers=arguments.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=loopback
    )
    with tempfile.TemporaryDirectory() as temporary, cluster, Client(cluster) as connected:
        race(connected, lay_out(arguments.scan, arguments.across, Path(temporary)), Path(temporary))
