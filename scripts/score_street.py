"""Scores a model of background, car and person on consecutive frames; see docs/street.md."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import laspy  # type: ignore[import-untyped]
import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(os.environ.get("POINTCL_BUILD", Path(__file__).parents[1] / "build")) / "bin" / "pointcl"
CODES = {"background": 0, "car": 65, "person": 66}
RANGES = [(0, np.inf), (0, 20), (20, 40), (40, np.inf)]
FEWEST_POINTS = 20

Integers = NDArray[np.int64]


def frames(folder: Path) -> Iterator[tuple[Path, NDArray[np.float64], Integers, Integers]]:
    """Each frame's file, and its points' ranges, true codes and instances."""
    for path in sorted(folder.glob("*.laz")):
        las = laspy.read(path)
        codes = np.array(las.classification, np.int64)
        yield path, np.hypot(las.x, las.y), codes * np.isin(codes, (65, 66)), np.array(las.instance, np.int64)
    for path in sorted(folder.glob("velodyne/*.bin")):
        x, y, _, _ = np.fromfile(path, "<f4").reshape(-1, 4).T
        labels = np.fromfile(folder / "labels" / f"{path.stem}.label", "<u4").astype(np.int64)
        codes = 65 * np.isin(labels & 0xFFFF, (10, 252)) + 66 * np.isin(labels & 0xFFFF, (30, 254))
        yield path, np.hypot(x, y), codes, labels


def predict(model: Path, frame: Path) -> Integers:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "codes.npy"
        subprocess.run([PROGRAM, "infer", model, frame, "--unit", "m", "-o", output, "--quiet"], check=True)
        return np.array(np.load(output), np.int64)


def found_objects(instances: Integers, is_right: NDArray[np.bool_]) -> dict[int, bool]:
    """For each object of enough points, whether most of them are right."""
    numbers, counts = np.unique(instances, return_counts=True)
    return {int(n): bool(is_right[instances == n].mean() > 0.5) for n in numbers[counts >= FEWEST_POINTS]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path, help="a simulated drive as .laz, or a SemanticKITTI sequence")
    arguments = parser.parse_args()
    scored = [(*truth, predict(arguments.model, path)) for path, *truth in frames(arguments.folder)]
    if not scored:
        parser.error(f"{arguments.folder} has no frames")
    ranges, truth, _, predicted = (np.concatenate(column) for column in zip(*scored, strict=True))

    for name, code in CODES.items():
        for near, far in RANGES if code else RANGES[:1]:
            has, got = (values[(ranges >= near) & (ranges < far)] == code for values in (truth, predicted))
            both = (has & got).sum()
            print(
                f"{name}, {near} to {far} m: {has.sum()} points, IoU {both / max((has | got).sum(), 1):.1%}, "
                f"precision {both / max(got.sum(), 1):.1%}, recall {both / max(has.sum(), 1):.1%}"
            )
        if code:
            seen = [
                found_objects(ids[true == code], got[true == code] == code) for _, true, ids, got in scored
            ]
            found = [is_found for frame in seen for is_found in frame.values()]
            flips = [a[n] != b[n] for a, b in zip(seen, seen[1:], strict=False) for n in a.keys() & b.keys()]
            print(f"{name}: {sum(found)} of {len(found)} sightings found, {sum(flips)} of {len(flips)} flip")


if __name__ == "__main__":
    main()
