"""What normals, outliers, distance and thin put into files. test_tiles.py checks their values."""

from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from program import refusal, report, run

FOOT = 1200 / 3937


@pytest.fixture(autouse=True)
def scan(in_empty_folder):
    """A flat 1-foot lattice, and a last point 30 feet above its corner."""
    las = laspy.create(point_format=6, file_version="1.4")
    las.header.add_crs(pyproj.CRS.from_epsg(2263))
    las.x, las.y, las.z = np.column_stack(
        [np.mgrid[1000:1020, 1000:1020, 0:1].reshape(3, -1), [1000, 1000, 30]]
    )
    las.intensity, las.classification = np.arange(401), np.full(401, 2)
    las.write("scan.las")
    return las


def test_normals_get_the_names_that_other_tools_expect():
    run("normals", "scan.las", "-o", "out.las", "-o", "map.png")
    assert laspy.read("out.las")["nz"][:400] == pytest.approx(1)
    run("normals", "scan.las", "--viewpoint", "1000,1000,-0.5", "-o", "out.las")
    assert laspy.read("out.las")["nz"][:400] == pytest.approx(-1)
    run("normals", "scan.las", "-o", "out.pcd", "--ascii")
    assert "normal_x normal_y normal_z curvature" in Path("out.pcd").read_text()


@pytest.mark.parametrize("rule", [[], ["--radius", 0.31]], ids=["statistical", "radius"])
def test_outliers_are_flagged_classified_or_removed(rule):
    assert report("outliers", "scan.las", *rule, "-o", "out.las")["outliers"] == 1
    assert list(laspy.read("out.las")["outlier"]) == [0] * 400 + [1]
    run("outliers", "scan.las", *rule, "--action", "classify", "-o", "out.las")
    assert list(laspy.read("out.las").classification) == [2] * 400 + [7]
    run("outliers", "scan.las", *rule, "--action", "remove", "-o", "out.las")
    assert list(laspy.read("out.las").intensity) == list(range(400))


def test_a_bare_reference_is_in_the_scans_coordinates(scan):
    np.savetxt("design.xyz", scan.xyz + [0, 0, 0.25])
    assert (
        report("distance", "scan.las", "--to", "design.xyz", "-o", "out.las", "-o", "map.png")["unit"] == "m"
    )
    assert laspy.read("out.las")["distance"] == pytest.approx(0.25 * FOOT, rel=1e-4)


def test_thinning_keeps_whole_records(scan):
    voxels = len(np.unique(np.floor(scan.xyz * FOOT), axis=0))
    assert report("thin", "scan.las", "--voxel-size", 1, "-o", "out.las")["kept"] == voxels
    kept = laspy.read("out.las")
    assert len(kept) == voxels and np.array_equal(kept.points.array, scan.points.array[kept.intensity])


@pytest.mark.parametrize(
    "command",
    [
        "normals -k 1",
        "outliers --multiplier -1",
        "outliers --radius -1",
        "outliers --min-neighbors 3",
        "outliers -o map.png",
        "distance",
        "thin --voxel-size 0",
        "thin --voxel-size nan",
    ],
)
def test_wrong_usage(command):
    name, *options = command.split()
    refusal(name, "scan.las", *options, status=2)
