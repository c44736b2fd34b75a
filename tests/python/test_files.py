import copy
import os
import pickle
from pathlib import Path

import laspy
import numpy as np
import pointcl
import pytest
from gis import save_las
from program import DATA, needs_data


@pytest.fixture
def scan():
    """With a scaled extra field, and a record that only LAS can hold."""
    las = laspy.read(save_las("plain.las", np.random.default_rng(1).random((300, 3)) * 50))
    las.add_extra_dim(laspy.ExtraBytesParams("echo", "i2", "Width", np.array([5.0]), np.array([0.01])))
    las.echo = 5 + np.arange(300) * 0.01
    las.intensity = np.arange(300)
    las.vlrs.append(laspy.VLR("survey", 7, "Ours", b"notes"))
    las.write("scan.laz")
    return las


def test_a_las_file_goes_out_as_it_came_in_with_its_changes(scan):
    cloud = pointcl.read(Path("scan.laz"))
    assert np.allclose(cloud.xyz, scan.xyz, rtol=0, atol=1e-9) and np.allclose(cloud["echo"], scan.echo)
    assert "UTM zone 10N" in cloud.crs.name and "intensity" in cloud
    cloud["classification"][::2] = 6
    cloud["density"] = pointcl.density(cloud)
    cloud["low"] = cloud.xyz[:, 2] < 10
    kept = cloud["intensity"] >= 100
    pointcl.write("out.laz", copy.deepcopy(cloud[kept]))

    out = laspy.read("out.laz")
    assert np.array_equal(out.X, scan.X[kept]) and np.array_equal(out.classification, [6, 0] * 100)
    assert np.array_equal(out.points.array["echo"], scan.points.array["echo"][kept])
    assert np.array_equal(out.density, cloud["density"][kept]) and np.array_equal(out.low, out.z < 10)
    assert out.vlrs.get_by_id("survey")[0].record_data == b"notes"
    assert out.header.parse_crs().to_epsg() == 32610


def test_a_value_that_the_stored_form_cannot_hold_is_not_rounded(scan):
    cloud = pointcl.read("scan.laz")
    cloud["echo"][:2] = [1e6, 5.001]
    pointcl.write("out.las", cloud)
    assert np.array_equal(laspy.read("out.las").echo, cloud["echo"])


def test_a_standard_field_of_another_type_is_converted(scan):
    cloud = pointcl.read("scan.laz")
    cloud["classification"] = np.where(cloud.xyz[:, 2] < 10, 2, 5)
    pointcl.write("out.las", cloud)
    assert np.array_equal(laspy.read("out.las").classification, cloud["classification"])


@pytest.mark.parametrize("name", ["a.ply", "é ß.pcd", os.fsdecode(b"\xff.csv")])
def test_arrays_become_files(xyz, name):
    pointcl.write(name, pickle.loads(pickle.dumps(pointcl.Cloud(xyz, {"label": np.arange(3000)[::-1] % 7}))))
    cloud = pointcl.read(name)
    assert np.array_equal(cloud, xyz) and np.array_equal(cloud["label"], np.arange(3000)[::-1] % 7)
    assert pointcl.read(name, coordinates_only=True).fields == {}


def test_a_bare_array_and_named_columns(xyz):
    pointcl.write("points", xyz, format="npy")
    assert np.array_equal(pointcl.read("points", format="npy", columns=["z", "y", "x"]).xyz, xyz[:, ::-1])


def test_what_is_left_out_is_a_warning_at_the_callers_line(xyz):
    with pytest.warns(pointcl.DataWarning, match="label") as caught:
        pointcl.write("out.npy", pointcl.Cloud(xyz, {"label": np.ones(3000)}))
    assert caught[0].filename == __file__


def test_errors_name_the_file_and_lose_nothing(xyz):
    with pytest.raises(OSError, match="missing.laz"):
        pointcl.read("missing.laz")
    with pytest.raises(OSError, match=r"\\xff.laz"):
        pointcl.read(os.fsdecode(b"\xff.laz"))
    Path("old.ply").write_text("not a cloud")
    with pytest.raises(pointcl.DataError, match="old.ply"):
        pointcl.read("old.ply")
    cloud = pointcl.Cloud(xyz, {"name": ["a"] * 3000})
    with pytest.raises(ValueError, match="'name' holds str"):
        pointcl.write("old.ply", cloud)
    cloud.fields = {"short": np.ones(5)}
    with pytest.raises(ValueError, match="'short'.*3000"):
        pointcl.write("old.ply", cloud)
    with pytest.raises(KeyError, match="short"):
        cloud["long"]
    assert Path("old.ply").read_text() == "not a cloud"


@needs_data
def test_a_real_tile_survives_whole():
    path = DATA / "scans" / "ign_semis_2023_0292_6833.laz"
    pointcl.write("out.laz", pointcl.read(path))
    assert laspy.read("out.laz").points.array.tobytes() == laspy.read(path).points.array.tobytes()


def test_a_cloud_loses_nothing_in_silence(xyz):
    assert np.array_equal(list(pointcl.Cloud(xyz)), xyz)
    with pytest.warns(pointcl.DataWarning, match="'ft' is not stored"):
        pointcl.write("feet.laz", pointcl.Cloud(xyz, unit="ft"))
    with pytest.raises(TypeError, match="file's header"):
        pickle.dumps(pointcl.read("feet.laz"))
    with pytest.raises(TypeError, match="EPSG"):
        pointcl.Cloud(xyz, crs="EPSG:32612")
    masked = np.ma.masked_equal(xyz, xyz[0, 0])
    for use in (pointcl.Cloud, pointcl.KDTree, lambda values: pointcl.Cloud(xyz, {"field": values})):
        with pytest.raises(ValueError, match="masked"):
            use(masked)
    cloud = pointcl.Cloud(xyz)
    cloud.fields["field"] = masked
    with pytest.raises(ValueError, match="masked"):
        pointcl.write("masked.ply", cloud)
    with pytest.raises(ValueError, match="masked"):
        pointcl.KDTree(xyz).query_ball_point(xyz, masked[:, 0])
