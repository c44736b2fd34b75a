"""Side views and the panorama, from the command line."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import refusal, report

SCANNER = np.array([500_000, 5_000_000, 100])


@pytest.fixture(autouse=True)
def walls(in_empty_folder):
    """A dense wall to the east of the scanner and above it, and a thin one to the west and below."""
    random = np.random.default_rng(1).random
    dense = random((150_000, 3)) * [4, 6, 0] @ [[0, 0, 1], [0, 1, 0], [0, 0, 0]] + [10, 1, 1]
    thin = random((5_000, 3)) * [4, 6, 0] @ [[0, 0, 1], [0, 1, 0], [0, 0, 0]] + [-10, -7, -5]
    np.save("walls.npy", np.concatenate([dense, thin]) + SCANNER)


def dense_and_thin(path):
    """The middle of the greenish and of the reddish pixels, as shares of the map from its lower left."""
    pixels = np.asarray(Image.open(path).convert("RGB"), int)
    background = (pixels == [30, 33, 39]).all(axis=2)
    rows = np.flatnonzero(background.sum(axis=1) > 50)
    columns = np.flatnonzero(background[rows[0] : rows[-1]].any(axis=0))
    red, green, _ = pixels[rows[-1] : rows[0] : -1, columns[0] : columns[-1]].T
    return [np.median(np.argwhere(lead > 60), axis=0) / red.shape for lead in (green - red, red - green)]


def draw(in_tiles, *view):
    limit = ["--memory-limit", "26M"] if in_tiles else []
    summary = report(
        "density", "walls.npy", "--projection", *view, "--picture-size", 720, *limit, "-o", "view.png"
    )
    assert (np.sum(summary["tiles"]) > 1) == in_tiles


@pytest.mark.parametrize(("view", "across", "in_tiles"), [("front", 0.98, False), ("side", 0.77, True)])
def test_side_views(view, across, in_tiles):
    draw(in_tiles, view)
    dense, thin = dense_and_thin("view.png")
    assert dense == pytest.approx([across, 0.78], abs=0.03)
    assert thin == pytest.approx([1 - across, 0.22], abs=0.03)


@pytest.mark.parametrize("in_tiles", [False, True])
def test_panorama(in_tiles):
    draw(in_tiles, "panorama", "--scanner", *SCANNER)
    dense, thin = dense_and_thin("view.png")
    bearing = np.degrees(np.arctan2(10, 4))
    assert [360 * dense[0], 360 * thin[0]] == pytest.approx([bearing, bearing + 180], abs=3)
    assert dense[1] > 0.65 and thin[1] < 0.35


def test_a_panorama_without_a_scanner_is_refused_before_any_work():
    Path("unread.npy").write_text("not an array")
    assert "scanner" in refusal(
        "density", "unread.npy", "--projection", "panorama", "-o", "view.png", status=2
    )
