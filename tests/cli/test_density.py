import signal
import subprocess
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from PIL import Image
from program import (
    DATA,
    PROGRAM,
    assert_density,
    assert_lengths,
    nearest_distances,
    needs_data,
    refusal,
    report,
    run,
)
from scipy.spatial import KDTree


def check_las_to_laz(source):
    summary = report("density", source, "-o", "out.laz", "-o", "map.png", "-o", "values.npy")
    before, after, values = laspy.read(source), laspy.read("out.laz"), np.load("values.npy")
    assert_density(values, before.xyz)
    assert np.array_equal(after["density"], values)
    for name in before.points.array.dtype.names:
        assert np.array_equal(after.points.array[name], before.points.array[name]), name
    assert summary["duplicates"] == len(values) - len(np.unique(before.xyz, axis=0))
    assert summary["percentiles"]["50"] == np.percentile(values[np.isfinite(values)], 50, method="lower")
    assert {"read", "index", "density", "write", "total"} <= summary["seconds"].keys()
    red, green, _ = np.asarray(Image.open("map.png").convert("RGB"), int).T
    assert (red > green + 80).sum() > 500 and (green > red + 80).sum() > 500


def test_the_main_job():
    run("simulate", "--points", 50_000, "-o", "scan.laz")
    check_las_to_laz("scan.laz")


@needs_data
@pytest.mark.parametrize("name", ["LPine1_demo.laz", "lone-star.laz"])
def test_the_main_job_on_real_scans(name):
    check_las_to_laz(DATA / "scans" / name)


@pytest.mark.parametrize("name", ["npy", ".npy", "NPY"])
def test_a_format_may_be_typed_with_its_dot(name):
    run("simulate", "--points", 2000, "-o", "scan.las")
    assert report("density", "scan.las", "-o", "values", "--output-format", name)["value_unit"] == "1/m"
    assert_density(np.load("values"), laspy.read("scan.las").xyz)


def test_measures(xyz):
    distances = nearest_distances(xyz, 10)
    counts = KDTree(xyz).query_ball_point(xyz, 1.5, return_length=True)
    for options, field, expected in [
        (["--measure", "spacing", "--method", "brute"], "spacing", distances.mean(axis=1)),
        (["--measure", "surface"], "surface_density", 10 / (np.pi * distances[:, -1] ** 2)),
        (["--measure", "volume", "--field", "mine"], "mine", 7.5 / (np.pi * distances[:, -1] ** 3)),
        (["--radius", 1.5], "surface_density", counts / (np.pi * 1.5**2)),
    ]:
        run("density", "scan.npy", *options, "-o", "out.csv")
        assert np.genfromtxt("out.csv", delimiter=",", names=True)[field] == pytest.approx(expected, rel=1e-4)


def test_a_lattice_in_us_feet_is_measured_in_metres():
    las = laspy.create(point_format=6, file_version="1.4")
    las.header.add_crs(pyproj.CRS.from_epsg(2263))
    las.x, las.y, las.z = np.mgrid[1000:1021, 1000:1021, 0:1].reshape(3, -1)
    las.write("feet.las")
    for options, expected in [([], 8.566), (["--unit", "m"], 0.7958)]:
        assert report("density", "feet.las", "--measure", "surface", *options, "-o", "out.npy")["unit"] == "m"
        assert np.load("out.npy").reshape(21, 21)[2:-2, 2:-2] == pytest.approx(expected, rel=1e-3)


@needs_data
def test_degrees_are_refused():
    assert "project" in refusal("density", next(DATA.rglob("pdal_epsg_4326.las")))


def test_duplicates_are_counted_and_can_count_once(xyz):
    np.save("copies.npy", np.concatenate([xyz, np.repeat(xyz[:2], 20, axis=0), [[np.nan, 0, 0]]]))
    summary = report("density", "copies.npy", "-o", "map.png")
    assert [summary[key] for key in ("points", "valid_points", "duplicates", "infinite")] == [
        3041,
        3040,
        40,
        42,
    ]
    run("density", "copies.npy", "--distinct", "-o", "once.npy")
    assert_density(np.load("once.npy")[:3000], xyz)


def test_several_files_are_one_survey(xyz):
    west = xyz[:, 0] < 500_010
    np.savetxt("west.xyz", xyz[west])
    np.savetxt("east.xyz", xyz[~west])
    run("density", "west.xyz", "east.xyz", "--out-dir", "new/tiles", "--output-format", "csv")
    rows = np.concatenate(
        [np.loadtxt(f"new/tiles/{name}.csv", delimiter=",", skiprows=1) for name in ("west", "east")]
    )
    assert len(rows) == len(xyz)
    assert_density(rows[:, 3], rows[:, :3])


def test_empty_input_gives_empty_output():
    np.save("none.npy", np.zeros((0, 3)))
    assert report("density", "none.npy", "-o", "out.npy", "-o", "out.las", "-o", "map.png")["points"] == 0
    assert np.load("out.npy").shape == (0,)


def test_refusals_leave_old_output_whole(xyz):
    Path("out.las").write_text("old")
    np.save("few.npy", xyz[:7])
    assert "has 7" in refusal("density", "few.npy", "-o", "out.las")
    assert "missing.laz" in refusal("density", "missing.laz", "-o", "out.las")
    assert "nowhere" in refusal("density", "scan.npy", "-o", "out.las", "-o", "nowhere/map.png")
    assert "at least" in refusal("density", "scan.npy", "--memory-limit", "100K", "-o", "out.las")
    for wrong in (
        ["-k", 0],
        ["-k", 3, "--radius", 1],
        ["--measure", "mass"],
        ["--unit", "cubit"],
        ["--radius", -1],
        ["--radius", 1, "--measure", "spacing"],
        ["-o", "out.las"],
        ["-o", "out.docx"],
    ):
        refusal("density", "scan.npy", "-o", "out.las", *wrong, status=2)
    assert Path("out.las").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"few.npy", "out.las", "scan.npy"}


def test_long_work_shows_progress_and_obeys_ctrl_c():
    np.save("big.npy", np.random.default_rng(1).random((2_000_000, 3)))
    command = [PROGRAM, "density", "big.npy", "--method", "brute", "-o", "out.npy"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("density [" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert [path.name for path in Path().iterdir()] == ["big.npy"]


def test_knn(xyz):
    run("knn", "scan.npy", "-k", 10, "--indices", "i.npy", "--distances", "d.npy")
    indices, distances, expected = np.load("i.npy"), np.load("d.npy"), nearest_distances(xyz, 10)
    assert (indices.dtype, distances.dtype) == (np.int32, np.float32)
    assert_lengths(distances, expected, xyz)
    assert_lengths(np.linalg.norm(xyz[indices] - xyz[:, None], axis=2), expected, xyz)

    np.savetxt("queries.xyz", xyz[:5] + 0.001)
    run("knn", "scan.npy", "--queries", "queries.xyz", "--radius", 0.01, "--indices", "i.npy")
    assert np.load("i.npy").tolist() == [[row] + [-1] * 9 for row in range(5)]
