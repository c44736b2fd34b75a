"""Small folders of classes for `pointcl train`: shapes, drawings and films."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from solids import CORNERS, FACES, write_obj

SIDES = {"cube": [1, 1, 1], "plate": [1, 1, 0.04], "rod": [1, 0.06, 0.06]}


def fill(root, classes, write, train=8, test=3, layout="{name}/{split}"):
    """Calls write(stem, name, rng) for each file, and returns the root."""
    rng = np.random.default_rng(5)
    for name in classes:
        for split, count in {"train": train, "test": test}.items():
            for number in range(count):
                folder = Path(root, layout.format(name=name, split=split))
                folder.mkdir(parents=True, exist_ok=True)
                write(folder / f"{split}{number}", name, rng)
    return Path(root)


def box(name, rng):
    """The corners of a box of that kind, in any size, position and direction."""
    corners = CORNERS * SIDES[name] * rng.uniform(0.85, 1.15, 3) * 10 ** rng.uniform(-1, 2)
    return Rotation.random(random_state=rng).apply(corners) + rng.normal(size=3) * 100


def surface_points(corners, rng, count=3000):
    weights = rng.dirichlet([1, 1, 1], count)
    return np.einsum("nc,nca->na", weights, corners[FACES[rng.integers(len(FACES), size=count)]])


def write_box(stem, name, rng):
    write_obj(stem.with_suffix(".obj"), box(name, rng))


def write_mesh(path, vertices, faces=FACES):
    rows = [" ".join(map(repr, vertex)) for vertex in vertices.tolist()]
    table = "\n".join(rows + [f"3 {a} {b} {c}" for a, b, c in faces]) + "\n"
    axes = "".join(f"property double {axis}\n" for axis in "xyz")
    facets = "".join(
        "facet normal 0 0 0\nouter loop\n"
        + "".join(f"vertex {rows[i]}\n" for i in face)
        + "endloop\nendfacet\n"
        for face in faces
    )
    texts = {
        ".off": f"OFF\n{len(rows)} {len(faces)} 0\n{table}",
        ".ply": f"ply\nformat ascii 1.0\nelement vertex {len(rows)}\n{axes}element face {len(faces)}\n"
        f"property list uchar int vertex_indices\nend_header\n{table}",
        ".stl": f"solid box\n{facets}endsolid box\n",
    }
    Path(path).write_text(texts[Path(path).suffix.lower()])
    return path


def cross(name, rng):
    """Rows of x, y and stroke. The two classes give one picture, and differ in which bar comes first."""
    along = np.linspace(-1, 1, 6)
    bars = [np.column_stack([along, 0 * along]), np.column_stack([0 * along, along])]
    if name == "down first":
        bars.reverse()
    xy = (np.vstack(bars) + rng.normal(0, 0.04, (12, 2))) * rng.uniform(50, 200) + 300
    return np.column_stack([xy, np.repeat([0, 1], 6)]).round(1)


def write_cross(stem, name, rng):
    np.savetxt(stem.with_suffix(".csv"), cross(name, rng), "%g", ",", header="x,y,stroke", comments="")


def film(name, rng, axes=2, side=12):
    """A bright block that moves along the last axis over a still background, as uint8."""
    frames = np.tile(rng.integers(20, 60, (side,) * axes, dtype=np.uint8), (6,) + (1,) * axes)
    start, across = rng.integers(side - 6), rng.integers(side - 1, size=axes - 1)
    for time, frame in enumerate(frames):
        frame[(*(slice(at, at + 2) for at in across), slice(start + time, start + time + 2))] = 220
    return frames if name == "right" else frames[::-1]
