"""Runs fpsample's fastest bucket method for pointcl-bench.

Usage: fpsample_peer.py FOLDER COUNT

FOLDER holds `input`, which is float32 [N, 3]. Each line of standard input starts a run and is answered with
its seconds. The line "save" also writes the rows picked to `output`, as int32.
"""

import sys
import time
import timeit
from functools import partial
from pathlib import Path

import fpsample  # type: ignore[import-not-found]
import numpy as np


def main(folder: Path, count: int) -> None:
    points = np.fromfile(folder / "input", np.float32).reshape(-1, 3)
    methods = [partial(fpsample.bucket_fps_kdtree_sampling, points, count, start_idx=0)]
    methods += [
        partial(fpsample.bucket_fps_kdline_sampling, points, count, h, start_idx=0) for h in range(5, 11)
    ]
    fastest = min(methods, key=lambda method: min(timeit.repeat(method, number=1, repeat=5)))
    for request in sys.stdin:
        start = time.perf_counter()
        rows = fastest()
        seconds = time.perf_counter() - start
        if request.strip() == "save":
            rows.astype(np.int32).tofile(folder / "output")
        print(seconds, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
