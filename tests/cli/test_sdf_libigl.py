"""`pointcl sdf` against libigl, on real meshes."""

import re

import igl
import numpy as np
import pytest
from program import DATA, needs_data, report
from solids import samples_of, write_obj

pytestmark = needs_data
MESHES = sorted((DATA / "meshes").glob("*.*"))
# The surface of a bent polygon depends on how a reader cuts it, so both sides get these as triangles.
WITH_BENT_POLYGONS = {"trimesh_polygonfaces.obj", "trimesh_suzanne.ply"}


def read_mesh(path):
    """libigl reads no OFF with comments or glued counts, and no PLY with quads. Those here are text."""
    if path.suffix not in (".off", ".ply"):
        return igl.read_triangle_mesh(path)
    head, _, text = path.read_text().rpartition("end_header")
    counts = " ".join(re.findall(r"element (?:vertex|face) (\d+)", head))
    lines = [line.partition("#")[0].replace("OFF", "").split() for line in [counts, *text.splitlines()]]
    (vertices, faces, *_), *rows = filter(None, lines)
    xyz = np.array([row[:3] for row in rows[: int(vertices)]], float)
    polygons = [list(map(int, row[1 : 1 + int(row[0])])) for row in rows[len(xyz) :][: int(faces)]]
    fans = [[corners[0], *corners[i : i + 2]] for corners in polygons for i in range(1, len(corners) - 1)]
    return xyz, np.array(fans)


@pytest.mark.parametrize("path", MESHES, ids=lambda path: path.name)
def test_distances_and_signs(path):
    vertices, faces = read_mesh(path)
    if path.name in WITH_BENT_POLYGONS:
        path = write_obj("triangles.obj", vertices, faces)
    low, high = vertices[faces].min(axis=(0, 1)), vertices[faces].max(axis=(0, 1))
    tolerance = 1e-5 * np.linalg.norm(high - low)
    found = report("sdf", path, "--grid", 11, "-o", "grid.npy")
    random = np.random.default_rng(1)
    weights = random.dirichlet([1, 1, 1], 500)[..., None]
    near = (weights * vertices[random.choice(faces, 500)]).sum(axis=1)
    near += random.normal(0, 300 * tolerance, near.shape)
    np.save("near.npy", near)
    report("sdf", path, "--points", "near.npy", "-o", "points.npy")

    samples = np.vstack([samples_of(found["grid"]).reshape(-1, 3), near])
    values = np.concatenate([np.load("grid.npy").ravel(), np.load("points.npy")])
    expected = np.sqrt(igl.point_mesh_squared_distance(samples, vertices, faces)[0])
    assert np.abs(np.abs(values) - expected).max() < tolerance

    (facts,) = found["meshes"]
    assert facts["triangles"] == len(faces)
    if facts["flipped_triangles"] or facts["inside_out"]:
        return  # libigl takes the faces as they are
    winding = igl.winding_number(vertices, faces, samples)
    clear = expected > tolerance
    if not facts["closed"]:
        clear &= (np.abs(winding - 0.5) > 0.05) & (samples >= low).all(axis=1) & (samples <= high).all(axis=1)
    assert np.array_equal(values[clear] < 0, winding[clear] > 0.5)
