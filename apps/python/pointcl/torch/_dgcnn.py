"""DGCNN (Wang et al.), on pointcl's searches."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from .. import _core
from ._layers import Dense, Mlp, gather, to_numpy
from ._network import PointNetwork, Stored

_LEAK = 0.2


def _on_edges(mlp: Mlp, features: Tensor, graph: NDArray[np.int32]) -> Tensor:
    """The maximum over neighbours of the layers on (neighbour - point)|point."""
    weight, bias = mlp.layers[0].terms()
    of_step, of_point = weight.chunk(2, dim=1)
    own = functional.linear(features, of_point - of_step, bias)
    return mlp.rest(gather(functional.linear(features, of_step), graph) + own[:, :, None], most_along=2)


class _Transform(nn.Module):
    """Finds a 3 x 3 matrix for each cloud, and applies it."""

    def __init__(self, edges: Sequence[int], pooled: int, head: Sequence[int]) -> None:
        super().__init__()
        self.edges = Mlp.of(6, edges, _LEAK, bias=False)
        self.points = Mlp.of(edges[-1], [pooled], _LEAK, bias=False)
        self.head = Mlp.of(pooled, head, _LEAK, bias=False)
        self.matrix = Dense(head[-1], 9, None)
        with torch.no_grad():
            self.matrix.linear.weight.zero_()
            self.matrix.linear.bias.copy_(torch.eye(3).ravel())

    def forward(self, points: Tensor, graph: NDArray[np.int32]) -> Tensor:
        pooled = self.points(_on_edges(self.edges, points, graph), most_along=1)
        return torch.bmm(points, self.matrix(self.head(pooled)).view(-1, 3, 3))

    def stored(self) -> Iterator[Stored]:
        blocks = [(layer, 2) for layer in self.edges.layers] + [(self.points.layers[0], 1)]
        for number, (layer, axes) in enumerate(blocks, 1):
            yield Stored(layer, f"transform_net.conv{number}.0", f"transform_net.conv{number}.1", axes)
        for number, layer in enumerate(self.head.layers):
            yield Stored(
                layer, f"transform_net.linear{number + 1}", f"transform_net.bn{len(blocks) + number}"
            )
        yield Stored(self.matrix, "transform_net.transform")


class DGCNN(PointNetwork):
    """Gives logits: (B, classes), or with `segments` (B, N, classes). The defaults are the usual classifier.

    Args:
        classes: Their number, or their names.
        stages: The widths of the layers in each edge stage.
        pooled: The width of the layer that is pooled over all points.
        head: The widths of the layers between that and the output.
        k: Neighbours, the point itself among them.
        graph_channel: The first of the three channels that the first graph is found in.
        categories: The kinds of shape of a part segmenter, and `category_width` that of their layer.
        transform: The widths of a transform net: of its edge layers, its pooled layer and its head.
    """

    def __init__(
        self,
        classes: int | Sequence[str],
        channels: int = 3,
        *,
        segments: bool = False,
        stages: Sequence[Sequence[int]] = ((64,), (64,), (128,), (256,)),
        pooled: int = 1024,
        head: Sequence[int] = (512, 256),
        k: int = 20,
        graph_channel: int = 0,
        categories: int = 0,
        category_width: int = 64,
        transform: tuple[Sequence[int], int, Sequence[int]] | None = None,
        dropout: float = 0.5,
    ) -> None:
        super().__init__(classes, channels, categories)
        self.segments, self.k, self.graph_channel = segments or categories > 0, k, graph_channel
        self.transform = _Transform(*transform) if transform else None
        inputs = [channels, *(widths[-1] for widths in stages)]
        self._stages = [
            Mlp.of(2 * width, widths, _LEAK, bias=False)
            for width, widths in zip(inputs, stages, strict=False)
        ]
        self.stages = nn.ModuleList(self._stages)
        joined = sum(inputs[1:])
        self.pooled = Mlp.of(joined, [pooled], _LEAK, bias=False)
        self.category = Dense(categories, category_width, _LEAK, bias=False) if categories else None
        first = pooled + (category_width if categories else 0) + joined if self.segments else 2 * pooled
        widths = [first, *head, classes if isinstance(classes, int) else len(classes)]
        self.head = Mlp(
            (
                Dense(
                    before,
                    after,
                    _LEAK if number < len(head) else None,
                    bias=not self.segments and (number > 0 or not head),
                )
                for number, (before, after) in enumerate(pairwise(widths))
            ),
            dropout,
        )

    def forward(self, points: Tensor, categories: Tensor | None = None) -> Tensor:
        one_hot = self._one_hot(points, categories)
        approximations = self._approximations()
        if self.transform:
            points = self.transform(points, self._graph(approximations[0], to_numpy(points), None))
        positions = to_numpy(points[..., self.graph_channel : self.graph_channel + 3])
        results: list[Tensor] = []
        for stage, shortcuts in zip(self._stages, approximations, strict=True):
            if not shortcuts.reuse:
                graph = self._graph(shortcuts, positions, results[-1] if results else None)
            results.append(_on_edges(stage, results[-1] if results else points, graph))
        joined = torch.cat(results, dim=2)
        if self.segments:
            shared = [self.pooled(joined, most_along=1)[:, None]]
            shared += [self.category(*one_hot)] if self.category else []
            logits: Tensor = self.head(*shared, joined)
        else:
            each = self.pooled(joined)
            logits = self.head(each.max(1).values, each.mean(1))
        return logits

    def _graph(
        self, shortcuts: _core.Approximation, positions: NDArray[Any], features: Tensor | None
    ) -> NDArray[np.int32]:
        """(B, N, k), with each point among its own neighbours."""
        device, others = self.search_device, self.k - 1
        own = np.broadcast_to(
            np.arange(positions.shape[1], dtype=np.int32)[:, None], (*positions.shape[:2], 1)
        )
        if others == 0:
            return own.copy()
        if shortcuts.window:
            window = max(shortcuts.window, others)
            found, _ = _core.window_knn(
                positions, others, window=window, shifted=shortcuts.shifted, device=device
            )
        elif features is not None:
            found, _ = _core.feature_knn(to_numpy(features), others, device=device)
        else:
            found, _ = _core.batch_knn(positions, positions, self.k, device=device)
        if found.shape[2] == others:
            found = np.concatenate([own, found], axis=2)
        return np.where(found < 0, own, found)

    def _structure(self) -> dict[str, Any]:
        return {"k": self.k, "graph_channel": self.graph_channel}

    def _stored(self) -> Iterator[Stored]:
        if self.transform:
            yield from self.transform.stored()
        numbers = count(1)

        def block(layer: Dense, unit_axes: int) -> Stored:
            name = f"conv{next(numbers)}"
            return Stored(layer, f"{name}.0" if layer.norm else name, f"{name}.1", unit_axes)

        yield from (block(layer, 2) for stage in self._stages for layer in stage.layers)
        yield block(self.pooled.layers[0], 1)
        if self.category:
            yield block(self.category, 1)
        for number, layer in enumerate(self.head.layers, 1):
            yield block(layer, 1) if self.segments else Stored(layer, f"linear{number}", f"bn{next(numbers)}")
