"""The built-in model of airborne scans. docs/airborne.md gives the figures that these tests bound."""

import laspy
import numpy as np
import pytest
from program import DATA, ROOT, needs_data, report, run

# Where the strips begin that training never saw.
HELD_OUT = {
    "scans/ign_st_barth_100m.laz": 515081.36,
    "scans/ign_semis_2023_0292_6833.laz": 292796.74,
    "formats/las/ign_test_data_77060_627755_LA93_IGN69.laz": 770639.60,
}
KIND = np.full(256, -1)
KIND[[2, 3, 4, 5, 6]] = 0, 1, 1, 1, 2


def recalls(truth, predicted):
    return np.array([(KIND[predicted][KIND[truth] == kind] == kind).mean() for kind in range(3)])


def test_it_classifies_a_simulated_tile():
    run("simulate", "--scene", "airborne", "--points", 100_000, "-o", "tile.laz")
    las = laspy.read("tile.laz")
    truth = np.array(las.classification)
    las.classification[:] = 0
    las.write("tile.laz")
    assert report("infer", "airborne", "tile.laz", "-o", "classified.laz")["field"] == "classification"
    predicted = np.asarray(laspy.read("classified.laz").classification)
    assert set(predicted) == {2, 3, 4, 5, 6} and (recalls(truth, predicted) > 0.9).all()


def test_it_is_the_small_file_in_the_repository(xyz):
    path = ROOT / "models" / "airborne.safetensors"
    assert path.stat().st_size < 2_000_000
    run("infer", path, "scan.npy", "-o", "file.ply")
    run("infer", "airborne", "scan.npy", "--field", "prediction", "-o", "built-in.ply")
    with open("file.ply", "rb") as one, open("built-in.ply", "rb") as other:
        assert one.read() == other.read()


@needs_data
@pytest.mark.parametrize("name", HELD_OUT)
def test_nine_in_ten_held_out_points_are_right(name):
    run("infer", "airborne", DATA / name, "-o", "out.npy")
    las = laspy.read(DATA / name)
    actual, predicted = KIND[np.asarray(las.classification)], KIND[np.load("out.npy")]
    tested = (np.asarray(las.x) > HELD_OUT[name] - 0.005) & (actual >= 0)
    assert np.bincount(actual[tested]).min() > 1000
    assert (actual == predicted)[tested].mean() > 0.9
