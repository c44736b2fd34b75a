"""pointcl's sparse layers for autograd. Tensors pass through the host's memory, as float32."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from .. import _core
from ._layers import to_numpy


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, rules: _core.RuleBook, features: Tensor, weight: Tensor, bias: Tensor | None
    ) -> Tensor:
        ctx.rules = rules
        ctx.save_for_backward(features, weight, bias)
        added = None if bias is None else to_numpy(bias)
        return torch.from_numpy(_core.convolve(rules, to_numpy(features), to_numpy(weight), added)).to(
            features
        )

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        features, weight, _ = ctx.saved_tensors
        found = _core.convolve_backward(ctx.rules, to_numpy(features), to_numpy(weight), to_numpy(gradient))
        pairs = zip(found, ctx.saved_tensors, strict=True)
        return None, *(None if of is None else torch.from_numpy(values).to(of) for values, of in pairs)


class _MaxPool(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rules: _core.RuleBook, features: Tensor) -> Tensor:
        ctx.rules = rules
        ctx.save_for_backward(features)
        return torch.from_numpy(_core.max_pool(rules, to_numpy(features))).to(features)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        (features,) = ctx.saved_tensors
        found = _core.max_pool_backward(ctx.rules, to_numpy(features), to_numpy(gradient))
        return None, torch.from_numpy(found).to(features)


def sparse_conv(
    rules: _core.RuleBook, features: Tensor, weights: Tensor, bias: Tensor | None = None
) -> Tensor:
    """pointcl.sparse.convolve(), with gradients for the features, the weights and the bias."""
    result: Tensor = _Convolution.apply(rules, features, weights, bias)  # type: ignore[no-untyped-call]
    return result


def sparse_max_pool(rules: _core.RuleBook, features: Tensor) -> Tensor:
    """pointcl.sparse.max_pool(), with a gradient for the features."""
    result: Tensor = _MaxPool.apply(rules, features)  # type: ignore[no-untyped-call]
    return result


class SparseConv(nn.Module):
    """A sparse convolution of the kind that its rule book gives. Its weights have the layout "pointcl"."""

    def __init__(self, inputs: int, outputs: int, taps: int = 27, *, bias: bool = True) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs * taps)
        self.weight = nn.Parameter(torch.empty(taps, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.empty(outputs).uniform_(-bound, bound)) if bias else None

    def forward(self, rules: _core.RuleBook, features: Tensor) -> Tensor:
        return sparse_conv(rules, features, self.weight, self.bias)
