from pathlib import Path

import igl
import numpy as np
import pointcl
import pytest
from program import DATA, needs_data
from pytest import approx
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1


def to_cube(points):
    beyond = np.abs(points) - 1
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)


@pytest.fixture
def cube():
    faces = [f"3 {a} {b} {c}" for a, b, c in ConvexHull(CORNERS).simplices]
    Path("cube.off").write_text(
        "\n".join(["OFF", "8 12 0", *(f"{x} {y} {z}" for x, y, z in CORNERS), *faces])
    )
    return pointcl.Surface(*pointcl.read_mesh("cube.off"))


def test_a_grid_and_its_band(cube):
    assert cube.closed and cube.convex
    axes = np.linspace(-2, 2, 9), np.linspace(-2, 3, 6), np.linspace(0, 2, 7)
    wanted = to_cube(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1))
    assert pointcl.signed_distance_grid(cube, (9, 6, 7), [-2, -2, 0], [2, 3, 2]) == approx(wanted, abs=1e-5)
    banded = pointcl.signed_distance_grid(cube, 5, [-3] * 3, [3] * 3, band=0.25, sign="none")
    assert banded.shape == (5, 5, 5) and (banded == 0.25).all()


def test_a_scene_of_moved_surfaces_far_from_the_origin(cube):
    site = np.array([500_000, 5_000_000, 0])
    poses = np.tile(np.eye(4), (2, 1, 1))
    poses[:, :3, 3] = site + [[0, 0, 0], [4, 0, 0]]
    poses[1, :3, :3] = Rotation.from_rotvec([0.3, 0.2, 0.5]).as_matrix()
    points = site + np.random.default_rng(8).uniform(-2, 6, (500, 3))
    each = np.array([to_cube((points - pose[:3, 3]) @ pose[:3, :3]) for pose in poses])
    scene = [cube.moved(pose) for pose in poses]
    assert pointcl.signed_distance(scene, points) == approx(each.min(axis=0), abs=1e-5)
    found = pointcl.closest_points(scene, points)
    distances, gradients, closest = found.distances, found.gradients, found.closest_points
    triangles, objects = found.triangles, found.objects
    assert np.array_equal(objects, each.argmin(axis=0)) and set(triangles) <= set(range(12))
    assert np.abs(closest + distances[:, None] * gradients - points).max() < 1e-4


def test_bad_meshes_are_refused(cube):
    for triangles, cause in [([[0, 1, 8]], "8"), ([[0, 1, 2**32]], "int32"), ([[0, 1, 2.5]], "integers")]:
        with pytest.raises(ValueError, match=cause):
            pointcl.Surface(CORNERS, triangles)
    with pytest.raises(ValueError, match="4 x 4"):
        cube.moved(np.eye(3))


@needs_data
def test_a_real_mesh_against_libigl():
    vertices, triangles = pointcl.read_mesh(DATA / "labelled" / "shrec_16" / "ants" / "test" / "T1.obj")
    points = np.random.default_rng(9).uniform(vertices.min(axis=0), vertices.max(axis=0), (2000, 3))
    wanted = np.sqrt(igl.point_mesh_squared_distance(points, vertices, triangles.astype(np.int64))[0])
    assert np.abs(pointcl.signed_distance(pointcl.Surface(vertices, triangles), points)) == approx(
        wanted, abs=1e-5
    )
