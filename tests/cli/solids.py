"""Small meshes whose distances have a formula, and a reader of VTK image data."""

import xml.etree.ElementTree as ElementTree
from itertools import product
from pathlib import Path

import numpy as np

CORNERS = np.array(list(product([0.0, 1.0], repeat=3)))
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
FACES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
TOPLESS, TOP = FACES[:-2], FACES[-2:]
BRICK = np.array([1.0, 2.0, 3.0])


def write_obj(path, vertices=CORNERS, faces=FACES):
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in np.asarray(vertices, float).tolist()]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    Path(path).write_text("\n".join(lines) + "\n")
    return path


def box_distance(xyz, sides=1.0):
    """To the box from zero to `sides`."""
    beyond = np.abs(xyz - sides / 2) - sides / 2
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)


def samples_of(grid):
    """[nx, ny, nz, 3], from the JSON's description."""
    axes = map(np.linspace, grid["min"], grid["max"], grid["shape"])
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def read_vti(path):
    """The origin, the spacing, the name of the active scalars, and the arrays as [nx, ny, nz, parts]."""
    head, _, rest = Path(path).read_bytes().partition(b'<AppendedData encoding="raw">')
    data = rest.lstrip().removeprefix(b"_")
    root = ElementTree.fromstring(head + b"</VTKFile>")
    assert (root.get("type"), root.get("byte_order")) == ("ImageData", "LittleEndian")
    assert root.get("header_type") == "UInt64" and data.endswith(b"</AppendedData>\n</VTKFile>\n")
    image = root.find("ImageData")
    assert image.find("Piece").get("Extent") == image.get("WholeExtent")
    nx, ny, nz = (int(last) + 1 for last in image.get("WholeExtent").split()[1::2])
    arrays = {}
    for array in image.iter("DataArray"):
        start = int(array.get("offset")) + 8
        size = int.from_bytes(data[start - 8 : start], "little")
        values = np.frombuffer(data[start : start + size], array.get("type").lower())
        shape = (nz, ny, nx, int(array.get("NumberOfComponents")))
        arrays[array.get("Name")] = values.reshape(shape).transpose(2, 1, 0, 3)
    origin, spacing = ([float(word) for word in image.get(key).split()] for key in ("Origin", "Spacing"))
    return origin, spacing, image.find("Piece/PointData").get("Scalars"), arrays
