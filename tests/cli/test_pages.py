"""What goes into an .html page. tests/viewer opens such pages in a browser."""

from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from las_samples import random_las
from program import DATA, needs_data, refusal, report, run
from scene import scene_of
from scipy.spatial import KDTree


def rows_shown(scene, xyz, within=1e-4):
    distances, rows = KDTree(xyz).query(scene["xyz"])
    assert distances.max() <= within
    return rows


def test_a_page_holds_every_field_of_a_las_file_exactly():
    las = random_las(7)
    las.write("scan.las")
    assert report("view", "scan.las", "-o", "page.html", env={"OCL_ICD_VENDORS": "/none"})["device"] is None
    scene = scene_of("page.html")
    rows = rows_shown(scene, las.xyz, 1e-8)
    assert sorted(rows) == list(range(500))
    assert (scene["cell"], scene["metres"], scene["axes"][0]["decimals"]) == (0, True, 3)
    assert "10N" in scene["crs"]
    for name in ("intensity", "classification", "red", "echo", "gps_time"):
        np.testing.assert_allclose(scene["values"][name], np.asarray(las[name])[rows], rtol=0, atol=1e-6)
    kinds = {field["name"]: field["kind"] for field in scene["fields"]}
    assert (kinds["classification"], kinds["intensity"]) == ("label", "number")


@pytest.mark.parametrize("tiles", [(), ("--tile-points", 1100)])
def test_a_page_of_density_holds_the_results(xyz, tiles):
    run("density", "scan.npy", "--measure", "spacing", "--unit", "m", "-o", "d.html", "-o", "d.npy", *tiles)
    scene = scene_of("d.html")
    assert np.array_equal(scene["values"]["spacing"], np.load("d.npy")[rows_shown(scene, xyz)])
    assert scene["colour_by"] == "spacing"
    assert [scene["fields"][0][key] for key in ("kind", "unit")] == ["thin-high", "m"]


def test_thinning_is_even_and_keeps_what_is_sparse():
    random = np.random.default_rng(2)
    dense, medium = random.random((200_000, 3)) * [10, 10, 0], random.random((20_000, 3)) * [10, 10, 0]
    sparse = np.mgrid[40:100:2, 0:40:2, 0:1].reshape(3, -1).T
    xyz = np.vstack([dense, medium + np.array([20, 0, 0]), sparse, [[1e30, 0, 0]]])
    np.save("scan.npy", np.vstack([xyz, [[np.nan, 0, 0]]]))
    run("view", "scan.npy", "-o", "page.html", "--max-points", 4000)
    scene = scene_of("page.html")
    assert (scene["points"], scene["valid_points"], scene["shown"]) == (len(xyz) + 1, len(xyz), 4000)
    parts = np.histogram(rows_shown(scene, xyz), [0, 200_000, 220_000, len(xyz)])[0]
    assert parts[2] == len(sparse) + 1
    assert parts[0] == pytest.approx(parts[1], rel=0.6)
    assert KDTree(scene["xyz"]).query(xyz)[0].max() <= scene["cell"] * 3**0.5 < 1

    np.save("shuffled.npy", random.permutation(xyz))
    run("view", "shuffled.npy", "-o", "again.html", "--max-points", 4000)
    assert set(rows_shown(scene_of("again.html"), xyz)) == set(rows_shown(scene, xyz))


def test_a_heap_of_duplicates_and_an_empty_file_make_pages():
    np.save("heap.npy", np.ones((5000, 3)))
    run("view", "heap.npy", "-o", "heap.html", "--max-points", 100)
    assert scene_of("heap.html")["xyz"].tolist() == [[1, 1, 1]]
    np.save("none.npy", np.ones((0, 3)))
    run("view", "none.npy", "-o", "none.html")
    assert scene_of("none.html")["shown"] == 0


def test_files_with_different_fields_share_a_page():
    Path("a.csv").write_text("x,y,z,heat\n0,0,0,1.5\n")
    Path("b.csv").write_text("x,y,z,label\n1,0,0,4\n")
    run("view", "a.csv", "b.csv", "-o", "page.html", "--colour-by", "label")
    scene = scene_of("page.html")
    np.testing.assert_array_equal(scene["values"]["heat"], [1.5, np.nan])
    np.testing.assert_array_equal(scene["values"]["label"], [np.nan, 4])
    assert scene["colour_by"] == "label"


def test_two_million_points_with_noisy_fields_stay_under_30_mb():
    random_las(3, points=2_000_000).write("scan.las")
    warnings = report("density", "scan.las", "-o", "page.html")["warnings"]
    assert Path("page.html").stat().st_size < 30e6
    scene = scene_of("page.html")
    assert scene["shown"] == 2_000_000
    assert "density" in scene["values"]
    assert "gps_time" in scene["left_out"]
    assert "gps_time" in warnings[0]


def test_named_fields_alone_go_in_and_a_wrong_name_is_refused():
    random_las(7).write("scan.las")
    run("density", "scan.las", "-o", "page.html", "--fields", "echo")
    assert set(scene_of("page.html")["values"]) == {"echo", "density"}
    assert "intensity" in refusal("view", "scan.las", "-o", "no.html", "--colour-by", "Intens", status=2)
    assert ".html" in refusal("view", "scan.las", "-o", "no.las", status=2)
    assert "100" in refusal("view", "scan.las", "-o", "no.html", "--max-points", 10**9, status=2)
    assert not list(Path().glob("no.*"))


def test_degrees_are_drawn_in_proportion():
    las = laspy.create(point_format=6, file_version="1.4")
    las.header.scales, las.header.offsets = [1e-7, 1e-7, 0.01], [10, 60, 0]
    las.header.add_crs(pyproj.CRS.from_epsg(4326))
    las.xyz = np.random.default_rng(1).random((100, 3)) * [0.001, 0.001, 5] + [10, 60, 0]
    las.write("scan.las")
    run("view", "scan.las", "-o", "page.html")
    scene = scene_of("page.html")
    assert scene["scale"] == pytest.approx([55_800, 111_400, 1], rel=0.01)
    rows_shown(scene, las.xyz, 1e-10)


@needs_data
def test_a_real_scan_keeps_its_coordinates_under_a_memory_limit():
    path = DATA / "scans" / "lone-star.laz"
    run("density", path, "-o", "page.html", "-o", "d.npy", "--memory-limit", "256M")
    scene, las = scene_of("page.html"), laspy.read(path)
    assert 50_000 < scene["shown"] < scene["points"] == len(las)
    rows = rows_shown(scene, las.xyz, 1e-8)
    assert np.array_equal(scene["values"]["density"], np.load("d.npy")[rows])
