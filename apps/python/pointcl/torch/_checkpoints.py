"""PyTorch's pickles as model files, through the safe loader alone."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

import safetensors.torch
import torch

from .. import _core
from .._cloud import Path
from .._errors import ArgumentError, DataError, Error, FileError, UnsupportedError

_USUAL_KEYS = ("model_state_dict", "state_dict", "model", "model_state", "net", "network")

# Training scripts save scores and arguments beside the weights. None of NumPy's own code runs for them.
_BYSTANDERS = (
    "argparse.Namespace",
    "numpy.dtype",
    "numpy.ndarray",
    *(f"numpy.{core}.multiarray.{name}" for core in ("core", "_core") for name in ("scalar", "_reconstruct")),
)


class _Ignored:
    def __init__(self, *arguments: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        pass


def _unpickle(path: Path) -> Any:
    if torch.__version__ < "2.6":
        raise UnsupportedError(
            f"the loader of PyTorch {torch.__version__} is not safe; 2.6 or later is needed"
        )
    try:
        file = open(path, "rb")
    except OSError as error:
        raise FileError(f"{path}: cannot read: {error.strerror}") from error
    with file, torch.serialization.safe_globals([(_Ignored, name) for name in _BYSTANDERS]):
        try:
            return torch.load(file, "cpu", weights_only=True)
        except Exception as error:  # a damaged pickle can fail in any way
            if needed := re.search(r"GLOBAL (\S+)", str(error)):
                raise DataError(
                    f"{path}: it needs {needed[1]}, which could run any code, so it is not loaded. "
                    "Save the network's state_dict() alone where you trained it"
                ) from None
            raise DataError(
                f"{path}: this is damaged, or no file of torch.save() with its usual pickle protocol; "
                "TorchScript, Lua's .t7 and safetensors files are not converted"
            ) from error


def _is_weights(value: Any) -> bool:
    return (
        isinstance(value, Mapping)
        and len(value) > 0
        and all(isinstance(name, str) and isinstance(tensor, torch.Tensor) for name, tensor in value.items())
    )


def _entries(value: Any) -> dict[str, Any]:
    return {str(name): entry for name, entry in value.items()} if isinstance(value, Mapping) else {}


def _weights_in(path: Path, checkpoint: Any, key: str | None) -> Mapping[str, torch.Tensor]:
    if key is None and _is_weights(checkpoint):
        return dict(checkpoint)
    entries = _entries(checkpoint)
    for outer, inner in list(entries.items()):
        entries |= {f"{outer}.{name}": value for name, value in _entries(inner).items()}
    sets = {name: value for name, value in entries.items() if _is_weights(value)}
    usual = [name for name in sets if set(name.split(".")) <= set(_USUAL_KEYS)]
    chosen = [key] if key is not None else usual or list(sets)
    if not sets:
        raise DataError(f"{path}: it holds no dictionary of tensors")
    if len(chosen) != 1 or chosen[0] not in sets:
        raise DataError(f"{path}: it has weights under {list(sets)}; name one as the key")
    return dict(sets[chosen[0]])


def model_bytes(tensors: Mapping[str, torch.Tensor], settings: Mapping[str, Any]) -> bytes:
    # Copies, since a file cannot hold one tensor under two names.
    own = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    metadata = {"pointcl": json.dumps({"version": 1, **settings})} if settings else None
    return safetensors.torch.save(own, metadata)


def checked(data: bytes, name: object) -> _core.Model:
    """The model that the bytes hold. Errors go under the name."""
    try:
        return _core.Model.from_bytes(data)
    except Error as error:
        raise type(error)(f"{name}: {str(error).removeprefix('Model::from_bytes: ')}") from None


def check_model_name(output: Path) -> None:
    """Any other name is more likely a scan or a checkpoint, which would be lost."""
    if not os.fspath(output).lower().endswith(".safetensors"):
        raise ArgumentError(f"{output}: the name of a model file must end in .safetensors")


def write_model(output: Path, data: bytes, name: object) -> _core.Model:
    check_model_name(output)
    model = checked(data, name)
    _core.write_file(output, data)
    return model


def export(module: torch.nn.Module, output: Path, settings: Mapping[str, Any]) -> _core.Model:
    """Writes any module's weights as a model file. For a sparse network, the settings describe its layers."""
    return write_model(output, model_bytes(module.state_dict(), settings), type(module).__name__)


def convert(
    checkpoint: Path, output: Path, *, key: str | None = None, settings: Mapping[str, Any] | None = None
) -> _core.Model:
    """Writes a .pth, .pt or .t7 file's weights as a model file, if pointcl can run them. No code in it runs.

    `key` picks one of several sets of weights. `settings` become the file's metadata, such as its classes or
    a sparse network's layers.
    """
    if os.path.exists(output) and os.path.exists(checkpoint) and os.path.samefile(checkpoint, output):
        raise ArgumentError(
            f"{output} is the checkpoint, and would keep only its weights; name another output"
        )
    weights = _weights_in(checkpoint, _unpickle(checkpoint), key)
    for name, tensor in weights.items():
        if tensor.layout != torch.strided or tensor.is_quantized or tensor.is_meta:
            raise UnsupportedError(
                f"{checkpoint}: the tensor {name!r} is sparse, quantised or without values"
            )
        # A few bytes can stand for any number of repeated values.
        if tensor.numel() * tensor.element_size() > tensor.untyped_storage().nbytes() + (1 << 20):
            raise DataError(f"{checkpoint}: the tensor {name!r} is far larger than its stored values")
    return write_model(output, model_bytes(weights, settings or {}), checkpoint)
