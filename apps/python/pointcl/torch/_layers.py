"""The layers that both networks are made of. Channels come last."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional


def to_numpy(values: Tensor) -> NDArray[Any]:
    return values.detach().to("cpu", torch.float32).numpy()


def gather(values: Tensor, rows: NDArray[Any]) -> Tensor:
    """From (B, N, C), the rows (B, ...) of each cloud."""
    clouds, points, channels = values.shape
    flat = torch.as_tensor(rows, dtype=torch.int64, device=values.device).reshape(clouds, -1)
    flat = flat.clamp(min=0) + points * torch.arange(clouds, device=values.device)[:, None]
    return values.reshape(-1, channels).index_select(0, flat.ravel()).view(*rows.shape, channels)


class Dense(nn.Module):
    """A linear layer and, with a slope, its batch norm and leaky ReLU."""

    def __init__(self, inputs: int, outputs: int, slope: float | None, bias: bool = True) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias)
        self.norm = None if slope is None else nn.BatchNorm1d(outputs)
        self.slope = slope

    def terms(self) -> tuple[Tensor, Tensor]:
        """The weight and the bias. A batch norm that uses its running statistics is folded into them."""
        weight, norm = self.linear.weight, self.norm
        bias = weight.new_zeros(len(weight)) if self.linear.bias is None else self.linear.bias
        if norm is None or norm.training or norm.running_mean is None or norm.running_var is None:
            return weight, bias
        scale = norm.weight * torch.rsqrt(norm.running_var + norm.eps)
        return weight * scale[:, None], (bias - norm.running_mean) * scale + norm.bias

    def finish(self, values: Tensor, most_along: int | None = None) -> Tensor:
        """What follows the terms. A maximum goes before the activation, which keeps the order."""
        if self.norm is not None and self.norm.training:
            values = self.norm(values.flatten(end_dim=-2)).view(values.shape)
        if most_along is not None:
            values = values.max(most_along).values
        return values if self.slope is None else functional.leaky_relu(values, self.slope)

    def linear_of(self, *parts: Tensor) -> Tensor:
        """The terms on the parts side by side. A part that all points share is multiplied once."""
        weight, bias = self.terms()
        weights = weight.split([part.shape[-1] for part in parts], dim=1)  # type: ignore[no-untyped-call]
        total = functional.linear(parts[0], weights[0], bias)
        for part, own in zip(parts[1:], weights[1:], strict=True):
            total = total + functional.linear(part, own)
        return total

    def forward(self, *parts: Tensor) -> Tensor:
        return self.finish(self.linear_of(*parts))


class Mlp(nn.Module):
    """Dense layers, one after the other."""

    def __init__(self, layers: Iterable[Dense], dropout: float = 0) -> None:
        super().__init__()
        self.layers = list(layers)
        self.dropout = nn.Dropout(dropout)
        for number, layer in enumerate(self.layers):
            self.add_module(str(number), layer)

    @staticmethod
    def of(inputs: int, widths: Sequence[int], slope: float, bias: bool = True) -> "Mlp":
        return Mlp(Dense(before, after, slope, bias) for before, after in pairwise([inputs, *widths]))

    @property
    def outputs(self) -> int:
        return self.layers[-1].linear.out_features

    def rest(self, values: Tensor, most_along: int | None = None) -> Tensor:
        """Goes on from the first layer's terms, and ends with the maximum along an axis."""
        for layer, following in pairwise(self.layers):
            values = layer.finish(values)
            if following is self.layers[-1]:
                values = self.dropout(values)
            values = following.linear_of(values)
        return self.layers[-1].finish(values, most_along)

    def forward(self, *parts: Tensor, most_along: int | None = None) -> Tensor:
        return self.rest(self.layers[0].linear_of(*parts), most_along)
