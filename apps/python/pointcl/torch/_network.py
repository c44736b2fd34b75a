"""What the trainable networks share: their approximations, and their form as a model file."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from .. import _core
from .._cloud import Path
from .._errors import ArgumentError
from ._checkpoints import checked, model_bytes, write_model
from ._layers import Dense

_NORM_TENSORS = ("weight", "bias", "running_mean", "running_var")


class Stored(NamedTuple):
    """A layer under its names in a model file."""

    layer: Dense
    linear: str
    norm: str = ""
    unit_axes: int = 0
    """Those of a 1-D or 2-D convolution's weight."""

    def tensors(self) -> Iterator[tuple[str, Tensor]]:
        linear = self.layer.linear
        yield f"{self.linear}.weight", linear.weight.view(*linear.weight.shape, *[1] * self.unit_axes)
        if linear.bias is not None:
            yield f"{self.linear}.bias", linear.bias
        for name in _NORM_TENSORS if self.layer.norm else ():
            yield f"{self.norm}.{name}", getattr(self.layer.norm, name)


class PointNetwork(nn.Module):
    """A network that takes (B, N, C), and a part segmenter's categories (B), as pointcl.Network does.

    Attributes:
        settings: The model file's metadata, such as "classes" and "preprocessing".
        search_device: Where pointcl samples and searches, as the `device` of its functions.
    """

    def __init__(self, classes: int | Sequence[str], channels: int, categories: int) -> None:
        super().__init__()
        self.channels = channels
        self.categories = categories
        self.settings: dict[str, Any] = {} if isinstance(classes, int) else {"classes": list(classes)}
        self.search_device: _core.Context | str | int | None = None
        self._shortcuts: list[_core.Approximation] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_shortcuts": None}

    def approximate(self, text: str) -> Self:
        """Sets EdgePC's shortcuts, for training and in the file: "exact", "edgepc" or a list of them."""
        self._shortcuts = _core.parse_approximations(self.model(), text)
        self.settings["approximations"] = text
        return self

    def model(self) -> _core.Model:
        """The network as it is now, for pointcl.Network, pointcl.infer and pointcl.survey.infer."""
        return checked(self._bytes(), type(self).__name__)

    def save(self, path: Path) -> None:
        """Writes a model file, which `pointcl infer` runs."""
        write_model(path, self._bytes(), type(self).__name__)

    def _stored(self) -> Iterator[Stored]:
        raise NotImplementedError

    def _structure(self) -> dict[str, Any]:
        """The settings that the tensors do not show."""
        raise NotImplementedError

    def _bytes(self) -> bytes:
        tensors = dict(pair for stored in self._stored() for pair in stored.tensors())
        return model_bytes(tensors, self.settings | self._structure())

    def _fill(self, tensors: Mapping[str, Tensor], settings: dict[str, Any]) -> None:
        self.settings = settings
        for stored in self._stored():
            linear = stored.layer.linear
            if linear.bias is None and f"{stored.linear}.bias" in tensors:
                linear.bias = nn.Parameter(torch.empty(linear.out_features))
            if stored.layer.norm:
                stored.layer.norm.eps = settings.get("batch_norm_eps", stored.layer.norm.eps)
            with torch.no_grad():
                for name, own in stored.tensors():
                    own.copy_(tensors[name].reshape(own.shape))

    def _approximations(self) -> list[_core.Approximation]:
        if self._shortcuts is None:
            text = self.settings.get("approximations", "exact")
            self._shortcuts = _core.parse_approximations(self.model(), text)
        return self._shortcuts

    def _one_hot(self, points: Tensor, categories: Tensor | None) -> list[Tensor]:
        """Checks the input. A part segmenter's categories become (B, 1, categories)."""
        if points.ndim != 3 or points.shape[2] != self.channels or points.numel() == 0:
            raise ArgumentError(f"the input must be (B, N, {self.channels}), not {tuple(points.shape)}")
        if not torch.isfinite(points).all():
            raise ArgumentError("the input must be finite")
        if (categories is None) != (self.categories == 0):
            raise ArgumentError(
                "a part segmenter needs each cloud's category, and no other network takes any"
            )
        if categories is None:
            return []
        numbers = torch.as_tensor(categories, dtype=torch.int64, device=points.device).expand(len(points))
        return [nn.functional.one_hot(numbers, self.categories).to(points.dtype)[:, None]]
