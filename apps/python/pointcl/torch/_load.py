"""Model files as trainable networks. The library checks a file first, so its tensors are known to fit."""

import json
import re
from itertools import count, takewhile

import safetensors
from torch import Tensor

from .. import _core
from .._cloud import Path
from .._errors import UnsupportedError
from ._dgcnn import DGCNN
from ._network import PointNetwork
from ._pointnet2 import Level, PointNet2, Scale

Tensors = dict[str, Tensor]


def _weights(tensors: Tensors, pattern: str, first: int = 0) -> list[Tensor]:
    """Of the layers whose names have the numbers from `first` on in the pattern."""
    names = (f"{pattern.format(number)}.weight" for number in count(first))
    return [tensors[name] for name in takewhile(tensors.__contains__, names)]


def _widths(tensors: Tensors, pattern: str, first: int = 0) -> list[int]:
    return [len(weight) for weight in _weights(tensors, pattern, first)]


def _as_single_scale(tensors: Tensors, module: str) -> None:
    """Renames a multi-scale level that has one scale, whose first layer takes the offset last."""
    for name in [name for name in tensors if re.match(rf"{module}\.(conv|bn)_blocks\.0\.", name)]:
        tensor = tensors.pop(name)
        if name.endswith("conv_blocks.0.0.weight"):
            tensor = tensor.roll(3, dims=1)
        tensors[name.replace("conv_blocks.0", "mlp_convs").replace("bn_blocks.0", "mlp_bns")] = tensor


def _pointnet2(model: _core.Model, tensors: Tensors) -> PointNet2:
    def widths(level: int, scale: int, scales: int) -> list[int]:
        if scales > 1:
            return _widths(tensors, f"sa{level}.conv_blocks.{scale}.{{}}")
        _as_single_scale(tensors, f"sa{level}")
        return _widths(tensors, f"sa{level}.mlp_convs.{{}}")

    levels = [
        Level(
            level.centres,
            [Scale(level.radii[s], k, widths(n, s, len(level.k))) for s, k in enumerate(level.k)],
        )
        for n, level in enumerate(_core.levels_of(model), 1)
    ]
    propagation = list(takewhile(bool, (_widths(tensors, f"fp{n}.mlp_convs.{{}}") for n in count(1))))
    return PointNet2(
        len(model.classes),
        model.input_channels,
        levels=levels,
        pooled=widths(len(levels) + 1, 0, 1),
        propagation=propagation,
        head=_widths(tensors, "conv{}" if propagation else "fc{}", 1)[:-1],
        categories=len(model.categories),
    )


def _dgcnn(model: _core.Model, tensors: Tensors) -> DGCNN:
    # A block's batch norm may be stored under its second name alone.
    for name in list(tensors):
        tensors.setdefault(re.sub(r"bn(\d+)\.(\w+)$", r"conv\1.1.\2", name), tensors[name])
    blocks = _weights(tensors, "conv{}.0", 1)
    stages: list[list[int]] = []
    while blocks[0].ndim == 4:
        outputs, inputs = blocks.pop(0).shape[:2]
        if not stages or inputs != stages[-1][-1]:
            stages.append([])
        stages[-1].append(outputs)
    pooled, *head = map(len, blocks)
    segments = model.task != "classification"
    turning = _widths(tensors, "transform_net.conv{}.0", 1)
    k, graph_channel = _core.graph_of(model)
    return DGCNN(
        len(model.classes),
        model.input_channels,
        segments=segments,
        stages=stages,
        pooled=pooled,
        category_width=head.pop(0) if model.categories else 0,
        head=head if segments else _widths(tensors, "linear{}", 1)[:-1],
        k=k,
        graph_channel=graph_channel,
        categories=len(model.categories),
        transform=(turning[:-1], turning[-1], _widths(tensors, "transform_net.linear{}", 1))
        if turning
        else None,
    )


def load(path: Path) -> PointNetwork:
    """A PointNet++ or DGCNN model file as a network in evaluation mode, with the file's approximations."""
    model = _core.Model(path)
    if model.architecture == "sparse":
        raise UnsupportedError(f"{path}: this is a sparse network, which `pointcl train` trains")
    with safetensors.safe_open(path, "pt") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}
        settings = json.loads((file.metadata() or {}).get("pointcl", "{}"))
    first = r"sa1\..*" if model.architecture == "pointnet2" else r"conv1\.0\.weight"
    prefix = min((found[1] for name in tensors if (found := re.fullmatch(rf"(.*\.|){first}", name))), key=len)
    tensors = {
        name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)
    }
    network = (_pointnet2 if model.architecture == "pointnet2" else _dgcnn)(model, tensors)
    network._fill(tensors, settings)
    return network.eval()
