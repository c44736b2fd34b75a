import json
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from gis import (
    SITE,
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
from program import DATA, nearest_distances, needs_data, refusal, report
from pytest import approx
from scene import scene_of


def floor():
    """10 x 10 m every 25 mm, but with a thin part of 6 m² and an unscanned one of 1 m²."""
    dense = outside(outside(lattice(10, 10, 0.025), 1, 1, 4, 3), 7, 7, 8, 8)
    return np.concatenate([dense, lattice(3, 2, 0.2) + 1])


def wall(length, height, pitch=0.025):
    """Along y = 0."""
    return np.insert(lattice(length, height, pitch), 1, 0, axis=1)


def spacings_of(xyz):
    return nearest_distances(xyz, 10)[:, -1] * np.sqrt(np.pi / 10)


def test_thin_and_unscanned_places_are_listed_largest_first():
    save_las("in.las", floor())
    regions = save_regions(
        rectangle(0, 0, 10, 10, name="Hall", spacing=0.05), rectangle(0, 0, 5, 5, name="Bay")
    )
    found = failing(
        "in.las", "--regions", regions, "--spacing", 0.04, "-k", 12, "-o", "thin.geojson", "-o", "map.tif"
    )
    hall, bay = found["regions"]
    assert (hall["name"], hall["passed"], hall["share_met"]) == ("Hall", True, approx(0.93, abs=0.012))
    assert (bay["spacing"], bay["passed"], bay["share_met"]) == (0.04, False, approx(19 / 25, abs=0.025))
    assert found["occupied_fraction"] == bay["share_met"] and "1 of 2 regions fails" in found["verdict"]
    large, small = [place for place in found["voids"] if place["region"] == "Hall"]
    assert (large["area"], small["area"]) == approx((6, 1), rel=0.15)
    assert large["centre"] == approx([*SITE + [2.5, 2], 0], abs=0.2)
    assert small["centre"][:2] == approx(SITE + 7.5, abs=0.2)

    stated, drawn, is_valid = polygons_of("thin.geojson").T
    assert (
        list(stated) == sorted(stated, reverse=True) and drawn == approx(stated, rel=0.25) and is_valid.all()
    )
    values, transform, crs = raster_of("map.tif")
    assert crs.to_epsg() == 32610 and np.nansum(values) * transform[1] ** 2 == approx(len(floor()))


@pytest.mark.parametrize("pitch, share", [(0.04, 1), (0.055, 0), (0.3, 0), (1, 0)])
def test_an_even_floor_is_met_or_is_one_thin_place(pitch, share):
    save_las("in.las", lattice(12, 12, pitch) - 1)
    region = save_regions(rectangle(0, 0, 10, 10, spacing=0.05))
    found = (passing if share else failing)("in.las", "--regions", region, "-k", 12)
    assert found["regions"][0]["share_met"] == share
    assert [place["area"] for place in found["voids"]] == ([] if share else [approx(100, rel=0.12)])


def test_a_region_without_points_fails():
    save_las("in.las", lattice(5, 5, 0.05))
    regions = [rectangle(1, 1, 4, 4), rectangle(1, 1, 4, 4, z_min=2), rectangle(20, 0, 22, 3, name="Shed")]
    found = failing("in.las", "--regions", save_regions(*regions), "--spacing", 0.1, "--min-share", 0)
    assert [(region["points"], region["passed"]) for region in found["regions"]] == [
        (3600, True),
        (0, False),
        (0, False),
    ]
    assert [place["area"] for place in found["voids"]] == approx([9, 6]) and "no points" in found["verdict"]
    np.save("none.npy", np.zeros((0, 3)))
    assert failing("none.npy", "--regions", "regions.geojson", "--spacing", 0.1)["occupied_fraction"] == 0


def test_a_facade_is_judged_on_its_own_surface():
    regions = save_regions(rectangle(0, -0.3, 12, 0.3, spacing=0.05))
    assert passing(save_las("in.las", wall(12, 5)), "--regions", regions)["regions"][0]["upright"]

    save_las("in.las", np.concatenate([wall(12, 3), wall(12, 2, 0.25) + [0, 0, 3]]))
    found = failing("in.las", "--regions", regions)
    assert found["occupied_fraction"] == approx(0.6, abs=0.07)
    (top,) = found["voids"]
    assert top["centre"] == approx([*SITE + [6, 0], 4], abs=0.3)
    assert passing("in.las", "--regions", save_regions(rectangle(0, -0.3, 12, 0.3, spacing=0.05, z_max=2.9)))

    found = failing(
        save_las("in.las", wall(6, 5)), "--regions", save_regions(rectangle(0, -0.3, 12, 0.3, spacing=0.05))
    )
    assert found["occupied_fraction"] == approx(0.5, abs=0.03)
    assert found["voids"][0]["centre"][0] == approx(SITE[0] + 9, abs=0.3)


@pytest.mark.parametrize("turn", [[0, 1], [1, 0]])
def test_a_region_narrower_than_a_cell_is_judged_along_its_length(turn):
    save_las("in.las", lattice(100, 0.3, 0.02)[:, turn])
    region = rectangle(0, 0, *np.array([1000, 0.3])[turn], spacing=0.04)
    found = failing("in.las", "--regions", save_regions(region), "-k", 12)
    assert (found["occupied_fraction"], found["voids"][0]["area"]) == approx((0.1, 270), rel=0.2)


def test_a_wall_does_not_excuse_the_road_beside_it():
    save_las("in.las", wall(20, 3) + [0, 0.05, 0])
    found = failing("in.las", "--regions", save_regions(rectangle(0, 0, 20, 4, spacing=0.05)))
    assert found["voids"][0]["area"] == approx(80, rel=0.05)


def test_a_sparse_wall_on_a_dense_floor_counts_in_full():
    save_las(
        "in.las",
        np.concatenate([np.pad(lattice(10, 10, 0.025), [(0, 0), (0, 1)]), wall(10, 5, 0.25) + [0, 5, 0]]),
    )
    found = failing("in.las", "--regions", save_regions(rectangle(0, 0, 10, 10, spacing=0.05)), "-k", 12)
    assert [place["area"] for place in found["voids"]] == [approx(50, rel=0.15)]


def test_thinning_warns_if_no_point_is_in_a_region():
    save_las("in.las", lattice(5, 5, 0.5))
    regions = save_regions(rectangle(0, 0, 5, 5, z_min=1))
    assert "no point lies" in report("thin", "in.las", "--voxel-size", 1, "--regions", regions)["warnings"][0]


def test_the_property_upright_overrules_the_guess():
    save_las("in.las", wall(4, 2))
    failing("in.las", "--regions", save_regions(rectangle(0, -2, 4, 2, spacing=0.05)))
    passing("in.las", "--regions", save_regions(rectangle(0, -2, 4, 2, spacing=0.05, upright=True)))


def test_repeating_points_does_not_make_a_scan_denser():
    save_las("in.las", np.repeat(lattice(5, 5, 0.08), 12, axis=0))
    assert (
        failing("in.las", "--regions", save_regions(rectangle(1, 1, 4, 4, spacing=0.05)))["occupied_fraction"]
        == 0
    )


def test_spacing_is_in_metres_and_positions_are_in_feet():
    save_las("in.las", outside(lattice(30, 30, 0.1), 10, 10, 20, 20), crs=2992)
    found = failing("in.las", "--regions", save_regions(rectangle(2, 2, 28, 28, spacing=0.05)))
    (place,) = found["voids"]
    assert place["area"] == approx(100 * 0.3048**2, rel=0.1)
    assert place["min"][:2] + place["max"][:2] == approx([*SITE + 10, *SITE + 20], abs=0.5)


def test_regions_may_be_in_degrees_or_another_crs_and_may_have_holes():
    save_las("in.las", floor())
    region = rectangle(5, 5, 10, 10, spacing=0.05)
    region["geometry"]["coordinates"] += rectangle(6.9, 6.9, 8.1, 8.1)["geometry"]["coordinates"]
    rings = np.array(region["geometry"]["coordinates"])
    named = {"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}}
    for code, members in [(32610, {}), (4326, {}), (3857, named)]:
        moved = pyproj.Transformer.from_crs(32610, code, always_xy=True).transform(*rings.T)
        region["geometry"]["coordinates"] = np.array(moved).T.tolist()
        found = passing("in.las", "--regions", save_regions(region, **members))
        assert (found["regions"][0]["points"], found["voids"]) == (200**2 - 48**2, [])


def test_regions_as_people_save_them():
    save_las("in.las", lattice(5, 5, 0.05))
    region = rectangle(1, 1, 4, 4, Name="Büro", SPACING="0.1", zmin=None, max_z="3")
    region["geometry"]["coordinates"][0].pop()
    for encoding in ("utf-8-sig", "utf-16"):
        Path("r.json").write_text(json.dumps(region, ensure_ascii=False, indent=1), encoding, newline="\r\n")
        (found,) = passing("in.las", "--regions", "r.json")["regions"]
        assert (found["name"], found["spacing"], found["points"]) == ("Büro", 0.1, 3600)


@pytest.mark.parametrize(
    "features, status, cause",
    [
        ([], 1, "no polygon"),
        ([rectangle(0, 0, 1, 1, name="Bay")], 2, "'Bay' has no \"spacing\""),
        ([rectangle(0, 0, 1, 1, spacing="0,05")], 1, "decimal point"),
        ([rectangle(0, 0, 1, 1, spacing=-1)], 1, "positive"),
        ([rectangle(0, 0, 1, 1, spacing=1, z_min=2, z_max=1)], 1, "above its z_max"),
        ([rectangle(0, 0, 0, 1, spacing=1)], 1, "three corners"),
        ([{"type": "Feature", "geometry": {"type": "Point", "coordinates": [0, 0]}}], 1, "not a Polygon"),
        ([rectangle(0, 0, 1, 1, spacing=1)] * 1001, 1, "limit is 1000"),
    ],
)
def test_bad_regions_are_refused_before_the_scan_is_read(features, status, cause):
    assert cause in refusal("coverage", "missing.las", "--regions", save_regions(*features), status=status)


def test_the_report_holds_spacings_regions_and_verdict():
    name = '</script><b>"x"'
    save_las("in.las", np.unique(np.random.default_rng(1).integers(0, 500, (5000, 2)), axis=0) / 100)
    failing(
        "in.las", "--regions", save_regions(rectangle(1, 1, 4, 4, name=name, spacing=0.05)), "-o", "r.html"
    )
    scene = scene_of("r.html")
    assert scene["values"]["spacing"] == approx(spacings_of(scene["xyz"]), rel=1e-4)
    assert scene["regions"]["features"][0]["properties"]["name"] == name
    assert scene["verdict"]["regions_passed"] == [False] and scene["verdict"]["places"][0][
        "label"
    ].startswith(name)


def test_tiles_give_the_whole_scans_verdict():
    xy = floor()
    regions = ["--regions", save_regions(rectangle(0, 0, 10, 10, spacing=0.05))]
    whole = passing(save_las("all.las", xy), *regions)
    tiles = [save_las(f"{i}.las", xy[(xy[:, 0] > 2.5) == i]) for i in range(2)]
    parts = passing(*tiles, *regions, "--memory-limit", "24M")
    assert parts["tiles"][0] > 2 and parts["regions"][0] == approx(whole["regions"][0])
    assert [place["area"] for place in parts["voids"]] == approx(
        [p["area"] for p in whole["voids"]], rel=0.05
    )


@pytest.mark.parametrize("tiling", [[], ["--tile-points", 2000]])
def test_thinning_keeps_all_inside_the_regions(tiling):
    save_las("in.las", np.random.default_rng(1).random((20_000, 3)) * [10, 10, 2], gps_time=np.arange(20_000))
    regions = save_regions(rectangle(2.001, 2.001, 5.001, 5.001, z_max=1.001))
    report("thin", "in.las", "--voxel-size", 1, "-o", "coarse.las")
    report("thin", "in.las", "--voxel-size", 1, "--regions", regions, "-o", "out.las", *tiling)
    xyz = laspy.read("in.las").xyz - [*SITE, 0]
    inside = np.flatnonzero(((xyz > [2.001, 2.001, -1]) & (xyz < [5.001, 5.001, 1.001])).all(axis=1))
    assert np.array_equal(
        laspy.read("out.las").gps_time, np.union1d(inside, laspy.read("coarse.las").gps_time)
    )


@needs_data
def test_a_real_scan_against_plain_sums():
    path = DATA / "scans" / "lone-star.laz"
    xyz = np.unique(laspy.read(path).xyz, axis=0)
    corner = np.median(xyz[:, :2], axis=0).round() - 4.00001
    region = rectangle(0, 0, 8, 8, site=corner, spacing=0.05, upright=False)
    (found,) = report("coverage", path, "--regions", save_regions(region), "--min-share", 0)["regions"]
    inside = ((xyz[:, :2] > corner) & (xyz[:, :2] < corner + 8)).all(axis=1)
    areas = spacings_of(xyz)[inside] ** 2
    empty = 80**2 - len(np.unique((xyz[inside, :2] - corner) // 0.1, axis=0))
    voxels = np.floor((xyz[inside] - [*corner, 0]) / 0.2 + 1e-6).astype(int)
    floors = np.full((40, 40), voxels[:, 2].max())
    np.minimum.at(floors, tuple(voxels.T[:2]), voxels[:, 2])
    most = np.where(voxels[:, 2] <= floors[tuple(voxels.T[:2])] + 1, 0.1, 8 / 32) ** 2
    met, thin = areas[areas <= 0.05**2].sum(), np.minimum(areas, most)[areas > 0.05**2].sum()
    assert 0.1 < found["share_met"] < 0.99
    assert found["share_met"] == approx(met / (met + thin + empty * 0.1**2), rel=1e-3)
