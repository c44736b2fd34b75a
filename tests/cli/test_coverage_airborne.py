from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from gis import (
    SITE,
    crs_of_layer,
    failing,
    lattice,
    outside,
    passing,
    polygons_of,
    raster_of,
    rectangle,
    save_las,
    save_regions,
)
from program import DATA, needs_data, peak_mebibytes, refusal, run
from pytest import approx
from scene import scene_of
from scipy import ndimage
from scipy.spatial import ConvexHull

FOOT = 0.3048


def turned(xy, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return xy @ [[cos, sin], [-sin, cos]]


def counts_in_cells(xy, side):
    """By [row, column], and the south-western cell's place."""
    cells = np.floor(xy / side + 1e-6).astype(int)
    first = cells.min(axis=0)
    counts = np.zeros((cells.max(axis=0) - first + 1)[::-1], int)
    np.add.at(counts, tuple((cells - first).T[::-1]), 1)
    return counts, first


def void_areas(xy, spacing):
    empty = counts_in_cells(xy, spacing)[0] == 0
    sizes = np.bincount(ndimage.label(ndimage.binary_opening(empty, np.ones((2, 2))))[0].ravel())[1:]
    return np.sort(sizes[sizes >= 16])[::-1] * spacing**2


def framed(xy, size):
    """With a dense rim, so that the ground is the whole square."""
    return np.concatenate([xy, outside(lattice(size, size, 0.5), 4, 4, size - 4, size - 4)])


def test_pulses_are_counted_apart_from_their_returns():
    xy = np.repeat(lattice(10, 10, (0.5, 1)), 3, axis=0)
    save_las("in.las", xy, return_number=np.tile([1, 2, 3], 200))
    found = passing("in.las", "--quality", "QL2")
    assert (found["pulse_density"], found["point_density"], found["area"]) == approx((2, 6, 100), rel=1e-6)
    assert "meets the density of QL2" in found["verdict"]
    assert "outline of the first returns" in run("coverage", "in.las", "--spacing", 0.71).stdout.decode()
    assert "misses the density of QL1" in failing("in.las", "--quality", "ql1")["verdict"]


def test_the_area_of_few_random_pulses_is_right_on_average():
    areas = []
    for seed in range(20):
        np.save("in.npy", np.random.default_rng(seed).random((200, 3)) * 10)
        areas.append(failing("in.npy", "--spacing", 0.5)["area"])
    assert np.mean(areas) == approx(100, abs=1.5) and areas == approx([100] * 20, abs=8)


@pytest.mark.parametrize("degrees", [0, 5, 45, 90])
def test_distant_scan_lines_have_the_density_but_fail(degrees):
    save_las("in.las", turned(lattice(200, 200, (0.125, 4)), degrees))
    found = failing("in.las", "--spacing", 0.71, "--allow-voids")
    assert found["density_met"] and found["pulse_density"] == approx(2, rel=0.03)
    cells_crossed = 1.42 / 4 * (np.cos(np.radians(degrees)) + np.sin(np.radians(degrees)))
    assert found["occupied_fraction"] == approx(cells_crossed, abs=0.025)


def test_feet_are_converted():
    save_las("in.las", lattice(100, 100, 1), crs=2992)
    found = passing("in.las", "--quality", "QL1", "-o", "map.tif")
    assert found["point_density"] == approx(1 / FOOT**2) and found["unit"] == "m"
    values, transform, crs = raster_of("map.tif")
    assert crs.to_epsg() == 2992 and transform[1] == approx(0.7 / FOOT)
    assert np.nansum(values) * 0.7**2 == approx(10_000)


@pytest.mark.parametrize("shift", [0, 0.2, 0.45])
def test_a_hole_is_a_void_and_a_small_gap_is_none(shift):
    xy = outside(lattice(60, 60, 0.1), 10 + shift, 10, 12.7 + shift, 12.7)
    assert passing(save_las("in.las", xy), "--spacing", 0.71)["voids"] == []
    save_las("in.las", outside(xy, 30 + shift, 40, 35 + shift, 45))
    (void,) = failing("in.las", "--spacing", 0.71)["voids"]
    assert 17 < void["area"] < 26.1
    assert void["centre"][:2] == approx(SITE + [32.5 + shift, 42.5], abs=0.5)
    assert len(passing("in.las", "--spacing", 0.71, "--allow-voids")["voids"]) == 1
    assert passing("in.las", "--spacing", 0.71, "--void-area", 30)["voids"] == []


@pytest.mark.parametrize("count", [9000, 5000, 3500])
def test_voids_and_cells_equal_those_of_a_plain_raster(count):
    xy = framed(np.random.default_rng(count).integers(1, 12_000, (count, 2)) * 0.01, 120)
    found = failing(save_las("in.las", xy), "--spacing", 1, "-o", "voids.geojson", "-o", "map.tif")
    counts, first = counts_in_cells(xy + SITE, 2)
    assert found["occupied_fraction"] == approx((counts > 0).mean())
    expected = void_areas(xy + SITE, 1)
    assert [void["area"] for void in found["voids"]] == list(expected) and len(expected) > 1
    assert polygons_of("voids.geojson").tolist() == [[area, area, 1] for area in expected]
    assert crs_of_layer("voids.geojson").to_epsg() == 32610
    values, transform, crs = raster_of("map.tif")
    assert np.array_equal(values[::-1], counts / 4) and crs.to_epsg() == 32610
    assert transform == [2 * first[0], 2, 0, 2 * (first[1] + len(counts)), 0, -2]

    few = failing("in.las", "--spacing", 1, "--max-places", 1)
    assert (few["voids"], few["void_count"]) == (found["voids"][:1], len(expected))


def test_an_intricate_void_keeps_its_area_and_gets_a_plainer_outline():
    xy = framed(np.random.default_rng(1).integers(1, 40_000, (15_000, 2)) * 0.01, 400)
    found = failing(save_las("in.las", xy), "--spacing", 1, "-o", "voids.geojson")
    stated, drawn, is_valid = polygons_of("voids.geojson")[0]
    assert found["voids"][0]["area"] == stated == void_areas(xy + SITE, 1)[0]
    assert stated < drawn <= 400**2 and is_valid


SHAPES = {
    "L": (lambda xy: outside(xy, 60, 60, 201, 201), 200**2 - 140**2),
    "disc": (lambda xy: xy[np.hypot(*(xy - 100).T) < 100], np.pi * 100**2),
    "bend": (lambda xy: xy[abs(np.hypot(*xy.T) - 180) < 20], np.pi / 4 * (200**2 - 160**2)),
    "in a row": (lambda xy: np.concatenate([xy[xy[:, 1] < 40], xy[xy[:, 1] < 40] + [245, 0]]), 2 * 40 * 200),
    "beside": (lambda xy: np.concatenate([xy, xy + [500, 0]]), 2 * 200**2),
    "apart": (lambda xy: np.concatenate([xy[xy[:, 0] < 50], xy[xy[:, 0] < 50] + [3000, 900]]), 2 * 50 * 200),
}


@pytest.mark.parametrize("degrees", [0, 10, 20])
@pytest.mark.parametrize("shape", SHAPES)
def test_ground_that_was_not_flown_is_no_void(shape, degrees):
    cut, area = SHAPES[shape]
    xy = cut(lattice(200, 200, 0.5))
    xy += np.random.default_rng(1).uniform(-0.25, 0.25, xy.shape)
    found = passing(save_las("in.las", turned(xy, degrees)), "--quality", "QL2")
    assert found["area"] == approx(area, rel=0.02) and found["occupied_fraction"] > 0.98


@pytest.mark.parametrize("degrees", [0, 30, 90])
@pytest.mark.parametrize("length", [201, 120])
def test_a_gap_between_flight_lines_is_a_void_though_it_reaches_the_edge(length, degrees):
    xy = outside(lattice(200, 100, 0.5), -1, 45, length, 55)
    found = failing(save_las("in.las", turned(xy, degrees)), "--quality", "QL2")
    assert [void["area"] for void in found["voids"]] == [approx(10 * length, rel=0.15)]


def test_each_flight_line_has_its_own_density():
    first, second = lattice(200, 60, 0.5), lattice(200, 60, 1) + [0, 40]
    ids = np.repeat([7, 9], [len(first), len(second)])
    order = np.random.default_rng(1).permutation(len(ids))
    xy = turned(np.concatenate([first, second]), 30)
    found = failing(save_las("in.las", xy[order], point_source_id=ids[order]), "--spacing", 0.25)
    lines = [(line["id"], line["pulses"], line["pulse_density"]) for line in found["flight_lines"]]
    assert lines == [(7, 48_000, approx(4, rel=0.02)), (9, 12_000, approx(1, rel=0.03))]
    assert found["pulse_density"] == approx(3, rel=0.02)


def test_noise_and_strays_change_nothing():
    clean = lattice(50, 50, 0.5)
    hole = outside(clean, 20, 20, 30, 30)
    expected = failing(save_las("hole.las", hole), "--quality", "QL2")
    in_hole = np.abs(clean - 25).max(axis=1) < 5
    for marks in ({"classification": 7 * in_hole}, {"classification": 18 * in_hole}, {"withheld": in_hole}):
        found = failing(save_las("in.las", clean, **marks), "--quality", "QL2")
        assert (found["voids"], found["ignored_points"]) == (expected["voids"], 400)

    strays = [[0, 0]] * 500 + [[SITE[0] + 4000, SITE[1] + 25], [1e300, 0], [np.nan, 0]]
    np.save("in.npy", np.pad(np.concatenate([hole + SITE, strays]), [(0, 0), (0, 1)]))
    found = failing("in.npy", "--spacing", 0.71, "-o", "map.tif")
    assert found["voids"] == expected["voids"] and "no return_number" in found["warnings"][0]
    assert found["pulse_density"] == approx(expected["pulse_density"], rel=0.03)
    assert max(raster_of("map.tif")[0].shape) < 45


@pytest.mark.parametrize(
    "strays",
    [
        [[5000, 50], [5000, 80]],
        [[150, 50], [150, 80], [151, 20]],
        [[103, 50]],
        outside(np.random.default_rng(1).uniform(-500, 500, (30, 2)), -9, -9, 109, 109),
    ],
)
def test_a_few_strays_do_not_fail_a_survey(strays):
    found = passing(save_las("in.las", np.concatenate([lattice(100, 100, 0.5), strays])), "--quality", "QL2")
    assert found["pulse_density"] == approx(4, rel=0.03)


def test_a_sparse_block_is_no_stray():
    save_las("in.las", np.concatenate([lattice(200, 200, 0.5), lattice(38, 38, 2) + 900]))
    assert failing("in.las", "--quality", "QL2")["ignored_points"] == 0


def test_a_lowered_preset_is_not_claimed():
    save_las("in.las", lattice(50, 50, 1.2))
    assert "QL2" not in passing("in.las", "--quality", "QL2", "--min-density", 0.5)["verdict"]


def test_any_tile_may_give_the_crs():
    np.save("bare.npy", np.pad(lattice(50, 50, 0.5) + SITE, [(0, 0), (0, 1)]))
    save_las("known.las", lattice(50, 50, 0.5) + [50, 0])
    boundary = rectangle(10, 10, 90, 40)
    (ring,) = np.array(boundary["geometry"]["coordinates"])
    degrees = pyproj.Transformer.from_crs(32610, 4326, always_xy=True).transform(*ring.T)
    boundary["geometry"]["coordinates"] = [np.transpose(degrees).tolist()]
    found = passing("bare.npy", "known.las", "--quality", "QL2", "--boundary", save_regions(boundary))
    assert found["pulse_density"] == approx(4) and "pulses/m²" in found["verdict"]


def test_geocentric_points_are_refused():
    assert "geocentric" in refusal("coverage", save_las("in.las", lattice(9, 9, 1), crs=4978), "--spacing", 1)


def test_fields_are_known_by_other_programs_names():
    xy = np.repeat(lattice(10, 10, 0.5), 2, axis=0)
    rows = np.column_stack([xy, 0 * xy[:, 0], np.tile([1, 2], 400)])
    for name in ("ReturnNumber", "Return Number", "scalar_Return_Number"):
        np.savetxt("in.csv", rows, delimiter=",", header=f"X,Y,Z,{name}", comments="")
        assert passing("in.csv", "--spacing", 0.5)["pulses"] == 400


def test_a_boundary_shows_what_was_left_out_at_the_edge():
    save_las("in.las", lattice(100, 60, 0.5))
    inner = save_regions(rectangle(10, 10, 40, 40), rectangle(30, 10, 60, 40), path="inner.geojson")
    found = passing("in.las", "--quality", "QL2", "--boundary", inner)
    assert (found["area"], found["pulse_density"], found["ignored_points"]) == approx((1500, 4, 18_000))
    found = failing("in.las", "--quality", "QL2", "--boundary", save_regions(rectangle(0, 0, 100, 100)))
    assert found["occupied_fraction"] == approx(0.6, abs=0.02)
    assert [void["area"] for void in found["voids"]] == [approx(4000, rel=0.03)]
    elsewhere = save_regions(rectangle(0, 0, 100, 100, site=[1000, 1000]))
    assert "lie away from" in failing("in.las", "--spacing", 1, "--boundary", elsewhere)["warnings"][0]


def test_a_crs_without_a_code_reaches_gdal():
    crs = pyproj.CRS("+proj=tmerc +lon_0=11.3 +k=0.9999 +x_0=500000 +ellps=GRS80 +units=us-ft")
    save_las("in.las", outside(lattice(100, 100, 1), 30, 30, 60, 60), crs=crs)
    failing("in.las", "--spacing", 0.5, "-o", "map.tif", "-o", "voids.geojson")
    for found in (raster_of("map.tif")[2], crs_of_layer("voids.geojson")):
        assert pyproj.Proj(found)(12, 45) == approx(pyproj.Proj(crs)(12, 45), abs=1e-3)
    stated, drawn, _ = polygons_of("voids.geojson")[0]
    assert stated == approx(drawn * FOOT**2, rel=1e-4)


def test_the_report_holds_the_verdict_and_each_cells_density():
    xy = outside(lattice(60, 60, 0.5), 20, 20, 30, 30)
    found = failing(save_las("in.las", xy), "--spacing", 1, "-o", "report.html")
    scene = scene_of("report.html")
    assert (scene["colour_by"], set(scene["values"]["pulse_density"])) == ("pulse_density", {4})
    assert (scene["verdict"]["passed"], scene["verdict"]["headline"]) == (False, found["verdict"])
    ((ring,),) = [place["rings"] for place in scene["verdict"]["places"]]
    assert sorted((ring - SITE).tolist()) == [[20, 20], [20, 30], [30, 20], [30, 30]]


@pytest.mark.parametrize("xyz", [np.zeros((0, 3)), np.ones((1, 3)), np.arange(90.0).reshape(30, 3)])
def test_points_that_cover_no_area_fail(xyz):
    np.save("in.npy", xyz)
    assert failing("in.npy", "--spacing", 1, "-o", "a.tif", "-o", "a.geojson", "-o", "a.html")["area"] == 0


@pytest.mark.parametrize(
    "options, cause",
    [
        ("", "needs a spacing"),
        ("--spacing nan", "spacing"),
        ("--spacing 0", "0 is not a number above 0"),
        ("--spacing 0.0001", "far too fine"),
        ("--quality QL9", "QL9"),
        ("--spacing 1 --min-share 90", "from 0 to 1"),
        ("--spacing 1 -o out.laz", ".html, .tif and .geojson"),
        ("--spacing 1 --boundary a.geojson -o ./a.geojson", "is an input"),
        ("--quality QL2 --regions a.geojson", "airborne"),
    ],
)
def test_wrong_usage_is_named(options, cause):
    save_las("in.las", lattice(100, 100, 5))
    assert cause in refusal("coverage", "in.las", *options.split(), status=2)


def test_a_broken_tile_gives_no_verdict():
    save_las("a.las", lattice(10, 10, 0.5))
    Path("b.las").write_bytes(Path("a.las").read_bytes()[:-900])
    assert "b.las" in refusal("coverage", "a.las", "b.las", "--spacing", 1, "-o", "map.tif")
    assert not Path("map.tif").exists()


def test_tiles_under_a_memory_limit_give_the_whole_surveys_verdict():
    xy = outside(lattice(4000, 4000, (4, 8)), 1900, 1900, 2100, 2100)  # 16 million cells
    xy = np.random.default_rng(1).permutation(xy)
    tiles = [save_las(f"{i}.las", xy[(xy // 2000) @ [1, 2] == i]) for i in range(4)]
    options = ["--spacing", 0.5, "--min-share", 0, "--min-density", 0.01, "--allow-voids", "-o"]
    whole = passing(save_las("all.las", xy), *options, "whole.tif")
    parts = passing(*tiles, *options, "parts.tif", "--memory-limit", "24M")
    for key in ("area", "pulses", "occupied_fraction", "void_count", "total_void_area"):
        assert parts[key] == whole[key]
    assert Path("whole.tif").read_bytes() == Path("parts.tif").read_bytes()
    small = peak_mebibytes("coverage", save_las("small.las", lattice(9, 9, 1)), *options, "parts.tif")
    limited = peak_mebibytes("coverage", *tiles, *options, "parts.tif", "--memory-limit", "24M")
    assert limited - small < 24 < peak_mebibytes("coverage", *tiles, *options, "parts.tif") - small


@needs_data
@pytest.mark.parametrize("name", ["bcts_3.laz", "ign_semis_2023_0292_6833.laz", "ign_st_barth_100m.laz"])
def test_real_surveys_against_plain_counts(name):
    las = laspy.read(DATA / "scans" / name)
    is_pulse = (
        (np.array(las.return_number) <= 1) & ~np.isin(las.classification, [7, 18]) & (las.withheld == 0)
    )
    xy = las.xyz[is_pulse, :2]
    found = (failing if "semis" in name else passing)(
        DATA / "scans" / name, "--quality", "QL2", "--allow-voids", "-o", "map.tif"
    )
    assert found["pulses"] == len(xy) and found["area"] == approx(ConvexHull(xy).volume, rel=0.01)
    by_line = np.unique(las.point_source_id[is_pulse], return_counts=True)[1]
    assert [line["pulses"] for line in found["flight_lines"]] == approx(by_line, abs=1)  # but for a stray
    values = np.nan_to_num(raster_of("map.tif")[0][::-1])
    assert values * 1.42**2 == approx(counts_in_cells(xy, 1.42)[0], rel=1e-6)
