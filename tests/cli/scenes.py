"""Small labelled scans, and sparse models whose answers can be worked out by hand."""

import laspy
import numpy as np
from checkpoints import save_safetensors

FAR = np.array([500_000, 5_000_000, 100])
ASPRS = [[2], [3, 4, 5], [6]]
WIDTHS = {"offset": 3, "heights": 4, "returns": 2, "colour": 3, "tree_position": 3}


def village(count=6000, sides=(60, 30), seed=0):
    """Points to the centimetre and their ASPRS classes: a slope, with a house and a tree every 10 m."""
    random = np.random.default_rng(seed)
    xy = random.random((count, 2)) * sides
    plot = xy % [10, 15]
    is_roof = (np.abs(plot - [5, 4]) < [3.5, 3]).all(axis=1)
    is_tree = (np.hypot(*(plot - [5, 11]).T) < 3) & (random.random(count) < 0.8)
    z = 0.03 * xy[:, 0] + 4 * is_roof + random.uniform(2, 9, count) * is_tree
    return np.column_stack([xy, z]).round(2) + FAR, np.select([is_roof, is_tree], [6, 5], 2)


def write_las(path, xyz, point_format=1, **fields):
    header = laspy.LasHeader(point_format=point_format)
    header.scales, header.offsets = [0.01] * 3, xyz[0].round(-2) if len(xyz) else [0] * 3
    las = laspy.LasData(header)
    las.x, las.y, las.z = xyz.T
    for name, values in fields.items():
        las[name] = values
    las.write(path)
    return path


def write_table(path, xyz, **fields):
    table = np.column_stack([xyz, *fields.values()])
    np.savetxt(path, table, "%.17g", ",", header=",".join(["x", "y", "z", *fields]), comments="")
    return path


def read_table(path):
    return np.genfromtxt(path, delimiter=",", names=True, ndmin=1)


def scene_model(path, layers, tensors, features, classes, values=(), codes=None, **scene):
    channels = sum(WIDTHS.get(name, 1) for name in features)
    scene = {"source": "scene", "channels": channels, "voxel_size": 0.5, "features": features} | scene
    sparse = {"layout": "pointcl", "input": scene, "layers": layers}
    sparse |= ({"values": values} if values else {}) | ({"codes": codes} if codes else {})
    tensors = {name: np.asarray(tensor, "<f4") for name, tensor in tensors.items()}
    return save_safetensors(path, tensors, sparse=sparse, classes=classes)


def feature_probe(features, **scene):
    """Its values f0, f1, ... are its input channels."""
    width = sum(WIDTHS.get(name, 1) for name in features)
    weights = {"copy.weight": np.eye(width, width + 2)[None]}
    layers, values = [{"type": "linear", "name": "copy"}], [f"f{i}" for i in range(width)]
    return scene_model("probe.safetensors", layers, weights, features, ["a", "b"], values, **scene)


def far_sighted_model(path="far.safetensors", codes=ASPRS, **scene):
    """A U-Net without activations, whose value `sum` changes with any voxel in its reach."""
    random = np.random.default_rng(5)
    layers = [
        {"type": "submanifold", "name": "a", "size": 3},
        {"type": "convolution", "name": "b", "size": 3, "stride": 2, "padding": 1},
        {"type": "convolution", "name": "c", "size": 2, "stride": 2, "sites": "floored"},
        {"type": "submanifold", "name": "d", "size": 3},
        {"type": "inverse", "name": "e"},
        {"type": "inverse", "name": "f"},
        {"type": "submanifold", "name": "g", "size": 3},
    ]
    shapes = {"a": (27, 10), "b": (27, 4), "c": (8, 4), "d": (27, 4), "e": (8, 4), "f": (27, 4), "g": (27, 4)}
    tensors = {f"{name}.weight": random.normal(0, 0.25, (*shape, 4)) for name, shape in shapes.items()}
    features, classes = ["one", "offset", "heights", "returns"], ["ground", "vegetation", "building"]
    return scene_model(path, layers, tensors, features, classes, ["sum"], codes, **scene)


def echo_model(path="echo.safetensors", codes=ASPRS):
    """The class of a voxel is the mean of its field `user_data`, to the nearest of 0, 1 and 2."""
    weights = {"pick.weight": [[[0, -5, -20], [0, 10, 20]]]}
    layers, classes = [{"type": "linear", "name": "pick"}], ["ground", "vegetation", "building"]
    return scene_model(path, layers, weights, ["one", "field:user_data"], classes, codes=codes)
