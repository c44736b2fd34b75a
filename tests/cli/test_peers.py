"""Other programs read our files as we meant them."""

import json
import os
import shutil
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from las_samples import random_las
from program import run

PDAL = os.environ.get("POINTCL_PDAL") or shutil.which("pdal")
needs_pdal = pytest.mark.skipif(not PDAL, reason="neither POINTCL_PDAL nor the PATH gives pdal")


def pdal(*arguments):
    # A PDAL from conda finds its PROJ database only when it is told where.
    database = Path(PDAL).resolve().parents[1] / "share" / "proj"
    result = run(*arguments, program=PDAL, env={"PROJ_DATA": str(database)} if database.exists() else {})
    assert result.stderr == b""
    return result.stdout


def read_with_pdal(path):
    """Columns by their names in lower case."""
    pdal("translate", path, "pdal.csv", "--writers.text.precision=17", "--writers.text.quote_header=false")
    return np.genfromtxt("pdal.csv", delimiter=",", names=True, case_sensitive="lower")


def xyz_of(table):
    return np.column_stack([table[axis] for axis in "xyz"])


def add_density(point_format, version, output):
    source = random_las(point_format, version)
    source.write("in.las")
    run("density", "in.las", "-o", output, "-o", "values.npy")
    return source, np.load("values.npy")


@pytest.mark.parametrize("output", ["out.las", "out.laz"])
@pytest.mark.parametrize("point_format", range(11))
def test_laspy_reads_every_point_format(point_format, output):
    before = random_las(point_format)
    before.write("in.las")
    run("convert", "in.las", output)
    after = laspy.read(output)
    assert after.points.array.tobytes() == before.points.array.tobytes()
    assert after.header.parse_crs().to_epsg() == 32610
    assert np.array_equal([after.header.mins, after.header.maxs], [before.xyz.min(0), before.xyz.max(0)])


@needs_pdal
@pytest.mark.parametrize("output", ["out.las", "out.laz"])
@pytest.mark.parametrize(("point_format", "version"), [(0, "1.2"), (3, "1.2"), (6, "1.4"), (8, "1.4")])
def test_pdal_reads_las_with_a_result(point_format, version, output):
    _, density = add_density(point_format, version, output)
    before, after = read_with_pdal("in.las"), read_with_pdal(output)
    for name in before.dtype.names:
        assert np.array_equal(after[name], before[name]), name
    assert np.allclose(after["density"], density, rtol=1e-7, atol=0)
    metadata = json.loads(pdal("info", "--metadata", output))["metadata"]
    assert pyproj.CRS(metadata["srs"]["horizontal"]).to_epsg() == 32610
    assert [metadata[key] for key in ("count", "minx", "maxz")] == pytest.approx(
        [len(density), after["x"].min(), after["z"].max()], rel=1e-12
    )


@needs_pdal
@pytest.mark.parametrize("output", ["out.las", "out.laz", "out.ply", "out.pcd", "out.csv"])
@pytest.mark.parametrize("options", [[], ["--ascii"]])
def test_pdal_reads_files_made_from_text(xyz, output, options):
    xyz = xyz.round(3)
    intensity, heat = np.arange(len(xyz)), np.arange(len(xyz)) / 8
    table = np.column_stack([xyz, intensity, heat])
    np.savetxt("in.csv", table, "%.3f", ",", header="x,y,z,intensity,heat", comments="")
    run("convert", "in.csv", output, *options)
    after = read_with_pdal(output)
    assert np.abs(xyz_of(after) - xyz).max() < 1e-6
    assert np.array_equal(after["intensity"], intensity)
    assert np.array_equal(after["heat"], heat)


@needs_pdal
@pytest.mark.parametrize("output", ["out.ply", "out.pcd"])
def test_pdal_reads_tables_made_from_las(output):
    source, density = add_density(7, "1.4", output)
    after = read_with_pdal(output)
    assert np.abs(xyz_of(after) - source.xyz).max() < 1e-6
    for name in ("intensity", "classification", "red", "gps_time", "echo"):
        assert np.array_equal(after[name], source[name]), name
    assert np.allclose(after["density"], density, rtol=1e-7, atol=0)
