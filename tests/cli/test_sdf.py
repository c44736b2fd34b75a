"""The answers of `pointcl sdf`: faulty meshes, grids, scenes, methods and units."""

import struct
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from las_samples import random_las
from program import report
from pytest import approx
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from solids import BRICK, CORNERS, FACES, QUADS, TOP, TOPLESS, box_distance, samples_of, write_obj

CENTRE = [[0.5, 0.5, 0.5]]
AROUND = np.random.default_rng(1).uniform(-2, 4, (500, 3))


def measure(points, *arguments):
    np.save("points.npy", np.array(points, float))
    found = report("sdf", *arguments, "--points", "points.npy", "-o", "out.npy")
    return np.load("out.npy"), found


def on_grid(*arguments):
    found = report("sdf", *arguments, "-o", "out.npy")
    return np.load("out.npy"), samples_of(found["grid"]), found


def test_a_clean_cube():
    values, found = measure([[-1, -1, 0], [-1, -1, -1], *CENTRE, [np.nan, 0, 0]], write_obj("cube.obj"))
    assert values.dtype == np.float32 and values == approx([2**0.5, 3**0.5, -0.5, np.nan], nan_ok=True)
    assert (found["points"], found["valid_points"], found["unit"], found["warnings"]) == (4, 3, "data", [])
    assert found["device"] and found["seconds"]["read"] < found["seconds"]["total"]
    faults = "open_edges non_manifold_edges degenerate_triangles duplicate_triangles flipped_triangles"
    assert found["meshes"] == [
        {"file": "cube.obj", "pose": None, "vertices": 8, "triangles": 12, "min": [0] * 3, "max": [1] * 3}
        | {"closed": True, "convex": True, "inside_out": False, "crossing_triangles": 0}
        | dict.fromkeys(faults.split(), 0)
    ]


def test_a_cube_without_its_top():
    values, found = measure(CENTRE, write_obj("open.obj", faces=TOPLESS))
    (warning,) = found["warnings"]
    assert values == approx([-0.5]) and not found["meshes"][0]["closed"]
    assert warning.startswith("open.obj: 4 open edges") and "--sign sheet" in warning


@pytest.mark.parametrize(
    ("faces", "fault"),
    [
        ([*FACES, *FACES[:, ::-1]], "12 duplicate triangles"),
        ([*FACES, [0, 0, 1], [2, 2, 2]], "2 triangles without area"),
    ],
)
def test_doubled_and_empty_faces(faces, fault):
    for sign in ("solid", "none"):
        values, found = measure(CENTRE, write_obj("odd.obj", faces=faces), "--sign", sign)
        assert np.abs(values) == approx([0.5])
        assert any(warning.startswith(f"odd.obj: {fault}") for warning in found["warnings"])
    assert not any("sign" in warning for warning in found["warnings"])


@pytest.mark.parametrize(
    ("faces", "fault"),
    [(FACES[:, ::-1], "inside out"), ([*TOPLESS, *TOP[:, ::-1]], "2 triangles facing the wrong way")],
)
def test_faces_that_point_inward_are_turned(faces, fault):
    values, found = measure(AROUND, write_obj("turned.obj", CORNERS * BRICK, faces))
    (warning,) = found["warnings"]
    assert fault in warning and values == approx(box_distance(AROUND, BRICK), abs=1e-5)


def test_a_room_as_a_sheet_is_positive_inside_and_gets_no_warning():
    values, found = measure(AROUND, write_obj("room.obj", CORNERS * BRICK, FACES[:, ::-1]), "--sign", "sheet")
    assert found["warnings"] == [] and values == approx(-box_distance(AROUND, BRICK), abs=1e-5)


def test_a_mesh_that_passes_through_itself():
    write_obj("two.obj", [*CORNERS, *(CORNERS + [0.3, 0.4, 0.55])], [*FACES, *(FACES + 8)])
    values, found = measure([[0.6, 0.7, 0.8]], "two.obj")
    crossing = found["meshes"][0]["crossing_triangles"]
    assert values[0] < 0 < crossing and f"{crossing} triangles passing through" in found["warnings"][0]


def test_awkward_files_equal_their_clean_twin():
    rows = [" ".join(map(str, row)) for row in [*CORNERS, *([3, *face] for face in FACES)]]
    Path("glued.off").write_text("\n".join(["OFF8 12 0", *rows]))
    facets = [struct.pack("<12fH", 0, 0, 0, *CORNERS[face].ravel(), 0) for face in FACES]
    Path("solid.stl").write_bytes(b"solid cube".ljust(80) + struct.pack("<I", 12) + b"".join(facets))
    write_obj("quads.obj", faces=QUADS - 9)
    for name in ("glued.off", "solid.stl", "quads.obj"):
        values, found = measure(AROUND / 2, name)
        assert values == approx(box_distance(AROUND / 2), abs=1e-5)
        assert (found["meshes"][0]["triangles"], found["warnings"]) == (12, [])


def test_a_grid_includes_both_bounds():
    brick = write_obj("brick.obj", CORNERS * BRICK)
    values, samples, found = on_grid("--grid", 5, 7, 9, brick, "--bounds", -1, "-.5", "-1e0", 3, 2.5, 3)
    assert found["grid"] == {
        "shape": [5, 7, 9],
        "min": [-1, -0.5, -1],
        "max": [3, 2.5, 3],
        "spacing": [1, 0.5, 0.5],
    }
    assert values.dtype == np.float32 and values == approx(box_distance(samples, BRICK), abs=1e-5)


def test_the_default_bounds_and_the_percentiles():
    values, samples, found = on_grid("--grid", 30, write_obj("brick.obj", CORNERS * BRICK))
    assert samples[0, 0, 0] == approx([-0.3] * 3) and samples[-1, -1, -1] == approx(BRICK + 0.3)
    assert values.shape == (30, 30, 30) and found["points"] == 27_000 and found["percentiles"]["25"] < 0
    for percent, value in found["percentiles"].items():
        assert value == approx(np.percentile(values, int(percent), method="lower"), rel=5e-4)

    values, samples, _ = on_grid("brick.obj", "--grid", 4, 1, 6)
    assert samples[..., 1] == approx(1) and values == approx(box_distance(samples, BRICK), abs=1e-5)


def test_a_flat_sheet_is_negative_behind():
    values, samples, found = on_grid(write_obj("roof.obj", faces=TOP), "--grid", 8, "--sign", "sheet")
    assert samples[0, 0, [0, -1], 2] == approx([0.9, 1.1]) and found["warnings"] == []
    assert values[1:-1, 1:-1] == approx(samples[1:-1, 1:-1, :, 2] - 1, abs=1e-6)


def test_a_scene_of_posed_meshes():
    turn, shift = Rotation.from_rotvec([0.3, -0.5, 0.8]), np.array([4.0, 1, -2])
    np.savetxt("turn.pose", np.column_stack([turn.as_matrix(), shift]))
    Path("shift.pose").write_text("-3 0 0")
    write_obj("brick.obj", CORNERS * BRICK)
    scene = ["brick.obj", "--pose", "turn.pose", write_obj("cube.obj"), "--pose", "none"]
    scene += ["brick.obj", "--pose", "shift.pose"]
    values, samples, found = on_grid(*scene, "--grid", 12, "--objects", "ids.npy")
    each = [
        box_distance((samples - shift) @ turn.as_matrix(), BRICK),
        box_distance(samples),
        box_distance(samples + [3, 0, 0], BRICK),
    ]
    assert values == approx(np.min(each, axis=0), abs=1e-5)
    assert np.choose(np.load("ids.npy"), each) == approx(values, abs=1e-5)
    assert [mesh["pose"] for mesh in found["meshes"]] == ["turn.pose", None, "shift.pose"]
    corners = np.vstack([turn.apply(CORNERS * BRICK) + shift, CORNERS * BRICK - [3, 0, 0]])
    assert found["grid"]["max"] == approx(corners.max(axis=0) + np.ptp(corners, axis=0).max() / 10)


def test_the_hull_closes_a_mesh_and_ignores_loose_vertices():
    write_obj("open.obj", [*(CORNERS * BRICK), [9, 9, 9]], TOPLESS)
    values, found = measure(AROUND, "open.obj", "--convex-hull", "--method", "convex")
    assert values == approx(box_distance(AROUND, BRICK), abs=1e-5)
    assert found["meshes"][0]["convex"] and found["warnings"] == []


@pytest.mark.parametrize(
    "method", ["tree", "convex", "convex --no-warm-start", "vertex-naive", "vertex-climb --no-warm-start"]
)
def test_methods(method):
    brick = write_obj("brick.obj", CORNERS * BRICK)
    values, samples, _ = on_grid(brick, "--grid", 9, "--method", *method.split())
    by_vertices = method.startswith("vertex")
    expected = KDTree(CORNERS * BRICK).query(samples)[0] if by_vertices else box_distance(samples, BRICK)
    assert values == approx(expected, abs=1e-5)


def test_units_make_lengths_metres_and_leave_positions():
    options = ["--unit", "m,ft", "--band", 0.4, "--closest-points", "closest.npy", "--pose", "up.pose"]
    Path("up.pose").write_text("0 0 10")
    values, samples, found = on_grid(write_obj("brick.obj", CORNERS * BRICK), "--grid", 11, *options)
    metres = np.array([1, 1, 0.3048])
    expected = box_distance((samples - [0, 0, 10]) * metres, BRICK * metres)
    assert found["unit"] == "m" and values == approx(expected.clip(-0.4, 0.4), abs=1e-5)
    assert found["grid"]["spacing"] == approx((samples[1, 1, 1] - samples[0, 0, 0]) * metres)
    near = np.abs(expected) < 0.39
    reach = np.linalg.norm((np.load("closest.npy") - samples) * metres, axis=-1)
    assert reach[near] == approx(np.abs(expected[near]), abs=1e-5)


@pytest.mark.parametrize(("epsg", "metres"), [(32610, 1), (2227, 1200 / 3937)])
def test_a_georeferenced_scan_keeps_its_precision_and_its_fields(epsg, metres):
    scan = random_las(7)
    scan.header.add_crs(pyproj.CRS.from_epsg(epsg))
    scan.write("scan.las")
    corner, sides = np.array([500_003.123456, 5_000_004.654321, 100.25]), np.array([12, 9, 1.5])
    design = write_obj("design.obj", corner + CORNERS * sides)
    found = report("sdf", design, "--points", "scan.las", "-o", "out.laz", "--closest-points")
    out = laspy.read("out.laz")
    assert all(np.array_equal(out[name], scan[name]) for name in scan.point_format.dimension_names)
    assert (found["unit"], found["warnings"]) == ("m", [])
    assert out["distance"] == approx(metres * box_distance(scan.xyz - corner, sides), abs=2e-5)
    closest = np.column_stack([out[f"closest_{axis}"] for axis in "xyz"])
    assert np.abs(box_distance(closest - corner, sides)).max() < 2e-5


def test_a_scan_far_from_the_meshes_is_warned_of(xyz):
    values, found = measure([*xyz, [-50, -50, -50]], write_obj("cube.obj"))
    (warning,) = found["warnings"]
    assert warning.startswith("points.npy: the points lie nowhere near") and "to 1 1 1" in warning
    assert values[:-1] == approx(box_distance(xyz), rel=1e-5)
