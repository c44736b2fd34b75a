"""PointNet++ (Qi et al.), on pointcl's sampling and searches."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .. import _core
from .._errors import ArgumentError
from ._layers import Dense, Mlp, gather, to_numpy
from ._network import PointNetwork, Stored


class Scale(NamedTuple):
    """Up to k points within the radius of a centre, and the widths of the layers on them."""

    radius: float
    k: int
    widths: Sequence[int]


class Level(NamedTuple):
    """The centres that are sampled, and the groups around each."""

    centres: int
    scales: Sequence[Scale]


def _blend(coarse: Tensor, rows: NDArray[np.int32], distances: NDArray[np.float32]) -> Tensor:
    weights = torch.from_numpy(1 / (distances**2 + np.float32(1e-8))).to(coarse)
    return (gather(coarse, rows) * (weights / weights.sum(2, keepdim=True))[..., None]).sum(2)


class PointNet2(PointNetwork):
    """Gives log-probabilities: (B, classes), or with `propagation` (B, N, classes).

    The defaults are the usual single-scale classifier. Gradients reach the input's values, but not the choice
    of neighbours or their weights in interpolation.

    Args:
        classes: Their number, or their names.
        levels: From the finest to the coarsest.
        pooled: The widths of a last level that groups all points. A classifier needs it.
        propagation: A segmenter's way back: the widths that arrive at each level's input, finest first.
        head: The widths of the layers before the output.
        categories: The kinds of shape of a part segmenter.
    """

    def __init__(
        self,
        classes: int | Sequence[str],
        channels: int = 3,
        *,
        levels: Sequence[Level] = (
            Level(512, [Scale(0.2, 32, (64, 64, 128))]),
            Level(128, [Scale(0.4, 64, (128, 128, 256))]),
        ),
        pooled: Sequence[int] = (256, 512, 1024),
        propagation: Sequence[Sequence[int]] = (),
        head: Sequence[int] = (512, 256),
        categories: int = 0,
        dropout: float = 0.4,
    ) -> None:
        super().__init__(classes, channels, categories)
        steps = len(levels) + bool(pooled)
        if not levels or (len(propagation) != steps if propagation else categories or not pooled):
            raise ArgumentError(
                f"a classifier needs levels and `pooled`, and a segmenter {steps} steps of `propagation`"
            )
        self.levels = list(levels)
        widths = [channels if propagation else channels - 3]
        self._groups: list[list[Mlp]] = []
        for level in levels:
            self._groups.append([Mlp.of(3 + widths[-1], scale.widths, 0) for scale in level.scales])
            widths.append(sum(mlp.outputs for mlp in self._groups[-1]))
        self.groups = nn.ModuleList(nn.ModuleList(scales) for scales in self._groups)
        self.pooled = Mlp.of(3 + widths[-1], pooled, 0) if pooled else None
        width = pooled[-1] if pooled else widths[-1]
        widths[0] = categories + 3 + channels if categories else 0
        self._way_back: list[Mlp] = []
        for skip, own in reversed(list(zip(widths, propagation, strict=False))):
            self._way_back.insert(0, Mlp.of(skip + width, own, 0))
            width = own[-1]
        self.propagation = nn.ModuleList(self._way_back)
        output = Dense(
            head[-1] if head else width, classes if isinstance(classes, int) else len(classes), None
        )
        self.head = Mlp([*Mlp.of(width, head, 0).layers, output], dropout)

    def forward(self, points: Tensor, categories: Tensor | None = None) -> Tensor:
        one_hot = self._one_hot(points, categories)
        positions, features = [points[..., :3]], [points if self._way_back else points[..., 3:]]
        for number, shortcuts in enumerate(self._approximations()):
            centres, found = self._abstract(number, shortcuts, positions[-1], features[-1])
            positions.append(centres)
            features.append(found)
        values = features[-1]
        if self.pooled:
            values = self.pooled(positions[-1], features[-1], most_along=1)
        for number in reversed(range(len(self._way_back))):
            if number == len(self.levels):
                values = values[:, None]
            else:
                values = _blend(
                    values, *self._three_nearest(number, positions[number], positions[number + 1])
                )
            skip = [features[number]] if number else [*one_hot, positions[0], points] if one_hot else []
            values = self._way_back[number](*skip, values)
        return torch.log_softmax(self.head(values), dim=-1)

    def _abstract(
        self, number: int, shortcuts: _core.Approximation, positions: Tensor, features: Tensor
    ) -> tuple[Tensor, Tensor]:
        level, xyz, device = self.levels[number], to_numpy(positions), self.search_device
        count = min(level.centres, xyz.shape[1])
        if shortcuts.morton_sampling:
            picked = _core.morton_sample(xyz, count, device=device)
        else:
            picked = _core.farthest_point_sample(xyz, count, device=device)
        centres = gather(positions, picked)
        results = []
        for (radius, k, _), mlp in zip(level.scales, self._groups[number], strict=True):
            if shortcuts.window:
                window = max(shortcuts.window, k)
                rows = _core.window_ball_query(
                    xyz, picked, radius, k, window=window, shifted=shortcuts.shifted, device=device
                )
            else:
                rows = _core.ball_query(xyz, to_numpy(centres), radius, k, device=device)
            parts = [gather(positions, rows) - centres[:, :, None]]
            if features.shape[2]:
                # A model file holds the features first where a level has several scales.
                parts.insert(0 if len(level.scales) > 1 else 1, gather(features, rows))
            results.append(mlp(*parts, most_along=2))
        return centres, torch.cat(results, dim=2)

    def _three_nearest(
        self, number: int, fine: Tensor, coarse: Tensor
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        if self._approximations()[number].morton_upsampling:
            return _core.morton_upsample(to_numpy(fine), coarse.shape[1], device=self.search_device)
        return _core.batch_knn(to_numpy(coarse), to_numpy(fine), 3, device=self.search_device)

    def _structure(self) -> dict[str, Any]:
        return {
            "levels": [
                {"centres": centres, "radius": [s.radius for s in scales], "k": [s.k for s in scales]}
                for centres, scales in self.levels
            ]
        }

    def _stored(self) -> Iterator[Stored]:
        for level, scales in enumerate([*self._groups, *([[self.pooled]] if self.pooled else [])], 1):
            for scale, mlp in enumerate(scales):
                names = (f"conv_blocks.{scale}", f"bn_blocks.{scale}")
                linear, norm = names if len(scales) > 1 else ("mlp_convs", "mlp_bns")
                for number, layer in enumerate(mlp.layers):
                    yield Stored(layer, f"sa{level}.{linear}.{number}", f"sa{level}.{norm}.{number}", 2)
        for level, mlp in enumerate(self._way_back, 1):
            for number, layer in enumerate(mlp.layers):
                yield Stored(layer, f"fp{level}.mlp_convs.{number}", f"fp{level}.mlp_bns.{number}", 1)
        stem, unit_axes = ("conv", 1) if self._way_back else ("fc", 0)
        for number, layer in enumerate(self.head.layers, 1):
            yield Stored(layer, f"{stem}{number}", f"bn{number}", unit_axes)
