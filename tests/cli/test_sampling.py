"""The command sample, and the searches of knn that point networks use, against NumPy and SciPy."""

import io
import json
import re
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from program import BUILD, DATA, assert_lengths, nearest_distances, needs_data, refusal, report, run
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

FOOT = 1200 / 3937
METHODS = pytest.mark.parametrize("method", ["farthest-point", "morton"])


def picked(source, count, *options):
    run("sample", source, "-n", count, "--indices", "rows.npy", *options)
    rows = np.load("rows.npy")
    assert rows.dtype == np.int32 and rows.shape == (count,) and len(set(rows)) == count
    return rows


def neighbors(source, *options):
    run("knn", source, *options, "--indices", "rows.npy", "--distances", "lengths.npy")
    return np.load("rows.npy"), np.load("lengths.npy")


def balls(source, *options):
    run("knn", source, *options, "--indices", "rows.npy")
    return np.load("rows.npy")


def assert_farthest(points, rows):
    """Near-ties may fall either way, so each pick is judged by the picks before it."""
    assert rows[0] == 0
    gaps = np.full(len(points), np.inf)
    for last, row in zip(rows, rows[1:], strict=False):
        gaps = np.minimum(gaps, np.linalg.norm(points - points[last], axis=1))
        assert gaps[row] >= gaps.max() * (1 - 1e-5)


def first_within(points, centres, radius, k):
    found = KDTree(points).query_ball_point(centres, radius, return_sorted=True)
    return np.array([(rows + rows[:1] * k)[:k] or [-1] * k for rows in found])


@pytest.fixture
def las():
    """In US feet, with each point's row as its intensity."""
    scan = laspy.create(point_format=6, file_version="1.4")
    scan.header.add_crs(pyproj.CRS.from_epsg(2263))
    random = np.random.default_rng(2)
    scan.x, scan.y, scan.z = (random.random((500, 3)) * [60, 60, 10] + [980_000, 190_000, 0]).T
    scan.intensity, scan.gps_time = np.arange(500), 3e8 + random.random(500)
    scan.write("scan.las")
    return scan


@pytest.fixture
def lattice():
    """Whole coordinates, so that rounding decides nothing."""
    points = np.random.default_rng(3).integers(0, 20, (800, 3)) + [500_000.0, 5_000_000, 0]
    np.save("lattice.npy", points)
    return points


def test_farthest_points_come_in_the_order_picked(xyz):
    rows = picked("scan.npy", 200, "--method", "farthest-point", "-o", "out.npy")
    assert_farthest(xyz, rows)
    assert np.load("out.npy").dtype == np.float64 and np.array_equal(np.load("out.npy"), xyz[rows])


def test_farthest_points_are_measured_in_one_unit(xyz):
    assert_farthest(xyz * [1, 1, 0.3048], picked("scan.npy", 200, "--unit", "m,ft"))


def test_no_point_is_picked_twice():
    np.save("twins.npy", np.repeat([[0.0, 0, 0], [1, 0, 0]], 2, axis=0))
    assert list(picked("twins.npy", 4)) == [0, 2, 1, 3]


def test_morton_samples_of_a_line_are_evenly_spaced():
    x = np.random.default_rng(1).permutation(1000)
    np.save("line.npy", np.outer(x, [1.0, 0, 0]))
    assert set(np.diff(x[picked("line.npy", 100, "--method", "morton")])) == {10}


@needs_data
def test_the_samplers_cover_a_real_scan():
    run("convert", DATA / "scans/bun000.ply", "bunny.npy")
    points = np.load("bunny.npy")
    rows = {
        method: picked(DATA / "scans/bun000.ply", 1024, "--method", method)
        for method in ("farthest-point", "morton")
    }
    assert_farthest(points, rows["farthest-point"][:200])
    rows["random"] = np.random.default_rng(1).choice(len(points), 1024, replace=False)
    gaps = {method: KDTree(points[own]).query(points)[0] for method, own in rows.items()}
    assert (
        gaps["farthest-point"].max() < gaps["morton"].max() and gaps["morton"].mean() < gaps["random"].mean()
    )


@METHODS
def test_samples_keep_whole_records(las, method):
    rows = picked("scan.las", 50, "--method", method, "-o", "scan.las", "-o", "page.html")
    kept = laspy.read("scan.las")
    assert np.array_equal(kept.points.array, las.points.array[rows]) and np.array_equal(
        kept.xyz, las.xyz[rows]
    )
    assert kept.header.parse_crs().to_epsg() == 2263 and "<canvas" in Path("page.html").read_text()


@METHODS
@pytest.mark.parametrize("mark", [np.nan, np.inf, 3.4e38])
def test_invalid_points_are_never_picked(xyz, method, mark):
    xyz[:100:2, 1] = mark
    np.save("holes.npy", xyz[:100])
    assert sorted(picked("holes.npy", 50, "--method", method)) == list(range(1, 100, 2))
    message = refusal("sample", "holes.npy", "-n", 51, "--method", method, "-o", "out.ply")
    assert "51 samples from 50 valid points" in message and not Path("out.ply").exists()


@pytest.mark.parametrize(
    ("command", "shape"),
    [
        ("sample -n 5", (0,)),
        ("knn --method window", (0, 10)),
        ("knn --ball 1", (0, 10)),
        ("knn --ball 1 --method window", (0, 10)),
        ("knn --features all", (0, 10)),
    ],
)
def test_empty_input_gives_empty_output(command, shape):
    np.save("empty.npy", np.empty((0, 3)))
    assert report(*command.split(), "empty.npy", "--indices", "rows.npy")["points"] == 0
    assert np.load("rows.npy").shape == shape


def test_pipes():
    text = b"x,y,z,heat\n0,0,0,7\n1,0,0,20\n9,0,0,8\n"
    piped = run("sample", "-", "-n", 2, "-o", "-", input=text).stdout
    assert np.loadtxt(io.BytesIO(piped)).tolist() == [[0, 0, 0, 7], [9, 0, 0, 8]]
    piped = run("knn", "-", "-k", 1, "--features", "heat", "--indices", "-", input=text).stdout
    assert np.load(io.BytesIO(piped)).tolist() == [[2], [2], [0]]


def test_wider_and_shifted_windows_miss_less(xyz):
    exact = nearest_distances(xyz, 10)

    def false_share(*options):
        rows, lengths = neighbors("scan.npy", "--method", "window", *options)
        assert_lengths(lengths, np.linalg.norm(xyz[rows] - xyz[:, None], axis=2), xyz)
        assert (np.diff(lengths) >= 0).all() and (lengths > 0).all() and np.diff(np.sort(rows)).all()
        return (lengths > exact[:, -1:] + 1e-5).mean()

    assert 0.6 > false_share("--window", 10) > false_share() > false_share("--shifted") > 0
    assert false_share("--window", 2 * len(xyz)) == 0


def test_a_window_keeps_the_rules_of_every_answer():
    np.save("line.npy", np.outer([0, np.nan, 1, 5], [1, 0, 0]))
    options = ["-k", 2, "--method", "window", "--unit", "cm", "--radius", 0.045]
    rows, lengths = neighbors("line.npy", *options)
    assert rows.tolist() == [[2, -1], [-1, -1], [0, 3], [2, -1]]
    np.testing.assert_allclose(
        lengths, [[0.01, np.inf], [np.nan] * 2, [0.01, 0.04], [0.04, np.inf]], rtol=1e-6
    )
    assert not report("knn", "line.npy", *options)["exact"]


@pytest.mark.parametrize("search", ["--method window", "--ball 0.5"])
def test_a_cloud_too_wide_for_one_origin_gets_a_warning(xyz, search):
    assert report("knn", "scan.npy", *search.split())["warnings"] == []
    np.save("apart.npy", np.vstack([xyz, xyz + 1e6]))
    assert "rounding" in report("knn", "apart.npy", *search.split())["warnings"][0]


@pytest.mark.parametrize("method", ["auto", "brute", "window --window 1600"])
def test_a_ball_holds_its_lowest_rows(lattice, method):
    rows = balls("lattice.npy", "--ball", 3, "-k", 10, "--method", *method.split())
    assert np.array_equal(rows, first_within(lattice, lattice, 3, 10))


def test_balls_around_other_centres_in_metres(lattice):
    centres = lattice[:50] + np.outer(np.arange(50), [1, 0, 0])
    np.savetxt("centres.xyz", centres)
    rows = balls("lattice.npy", "--queries", "centres.xyz", "--ball", 0.025, "--unit", "cm")
    assert np.array_equal(rows, first_within(lattice, centres, 2.5, 10)) and (rows[-1] == -1).all()


def assert_nearest_features(features, rows, lengths):
    table = cdist(features, features)
    np.fill_diagonal(table, np.inf)
    np.testing.assert_allclose(lengths, np.sort(table)[:, : rows.shape[1]], rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(lengths, np.take_along_axis(table, rows, 1), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("method", ["auto", "brute"])
def test_neighbours_in_all_columns_of_an_array(method):
    features = np.random.default_rng(1).normal(size=(700, 37)).astype(np.float32)
    features[-1, 20] = np.nan
    np.save("features.npy", features)
    rows, lengths = neighbors("features.npy", "--features", "all", "--method", method)
    assert_nearest_features(features[:-1], rows[:-1], lengths[:-1])
    assert (rows[-1] == -1).all() and np.isnan(lengths[-1]).all()
    assert report("knn", "features.npy", "--features", "all")["valid_points"] == 699


def test_neighbours_in_named_fields(las):
    features = np.column_stack([las.y * FOOT, las.gps_time])
    assert_nearest_features(features, *neighbors("scan.las", "--features", "Y, gps_time"))
    assert re.search("no field 'heat'.* intensity", refusal("knn", "scan.las", "--features", "x,heat"))


@pytest.mark.parametrize(
    "command", ["sample -n 9 -o out.ply", "knn --method window", "knn --ball 0.01", "knn --features all"]
)
def test_a_cloud_beyond_the_memory_limit_is_refused_with_the_limit_that_does(command):
    np.savetxt("scan.xyz", np.random.default_rng(1).random((20_000, 3)), fmt="%.5f")
    message = refusal(*command.split(), "scan.xyz", "--memory-limit", "13M")
    least = int(re.search(r"scan.xyz: .* cannot work in tiles.* at least (\d+) MiB", message)[1])
    refusal(*command.split(), "scan.xyz", "--memory-limit", f"{least - 1}M")
    assert report(*command.split(), "scan.xyz", "--memory-limit", f"{least}M")["points"] == 20_000


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sample", "--count is required"),
        ("sample -n 0", "above 0"),
        ("sample -n 5 --indices rows.txt", ".npy"),
        ("sample -n 5 --indices out.npy -o out.npy", "two results"),
        ("sample -n 5 --indices - --json", "standard output"),
        ("sample -n 5 -o map.png", "no picture"),
        ("knn --method window --queries scan.npy", "no queries"),
        ("knn --method window --window 9", "9 cannot hold k = 10"),
        ("knn --method window --window 20.5", "--window"),
        ("knn --method window --tile-points 1000", "tiles"),
        ("knn --window 32", "--method window"),
        ("knn --shifted", "--method window"),
        ("knn --ball 1 --distances out.npy", "no distances"),
        ("knn --ball 1 --radius 1", "excludes"),
        ("knn --ball -1", "from 0 up"),
        ("knn --features all --method window", "exact"),
        ("knn --features all --queries scan.npy", "no queries"),
        ("knn --features all -k 257", "from 1 to 256"),
    ],
)
def test_wrong_usage(xyz, command, cause):
    name, *options = command.split()
    assert cause in refusal(name, "scan.npy", *options, status=2)


def test_the_benchmark_of_the_approximations_runs_and_checks_its_answers():
    options = "--only edgepc --network pointnet2_sem --batch 1 --repeats 1 --json".split()
    rows = json.loads(run(*options, program=BUILD / "bin" / "pointcl-bench").stdout)["rows"]
    assert rows[0]["name"] == "W1 pointnet2_sem, 1 x 8192 points"
    assert [row["other_name"] for row in rows[:4]] == ["baseline", "exact"] * 2
