"""Runs Smart-Tree, or a U-Net that pointcl made, in spconv's CPU build for pointcl-bench.

Usage: spconv_peer.py smart_tree|unet MODEL FOLDER THREADS SIZE SIZE SIZE

FOLDER holds `sites`, int32 [N, 3] in a grid of that size, and `features`, float32 [N, C]. Each line of
standard input starts a pass, rule books included, and is answered with its seconds. All but "run" write the
result to `output`.

  run, save  on all threads. Those of spconv 2.3.8's scatter share their row pointers, so some rows are wrong.
  alone      on one thread
  double     on one thread, in float64
"""

import functools
import json
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import spconv.pytorch as spconv  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
from safetensors import safe_open  # type: ignore[import-not-found]
from safetensors.torch import load_file  # type: ignore[import-not-found]
from spconv.pytorch import SparseConvTensor
from torch import Tensor, nn
from torch_peer import keep_freed_memory

Network = Callable[[SparseConvTensor], Tensor]


def joined(first: SparseConvTensor, second: SparseConvTensor) -> SparseConvTensor:
    return first.replace_feature(torch.cat([first.features, second.features], 1))


def normed(convolution: nn.Module) -> list[nn.Module]:
    return [convolution, nn.BatchNorm1d(convolution.out_channels, eps=1e-4), nn.ReLU(inplace=True)]


def block(*layers: nn.Module) -> nn.ModuleDict:
    return nn.ModuleDict({"sequence": spconv.SparseSequential(*layers)})


def pointwise(inputs: int, outputs: int) -> nn.Module:
    return spconv.SubMConv3d(inputs, outputs, 1, bias=False)


def residual(inputs: int, width: int) -> nn.ModuleDict:
    first, second = (
        spconv.SubMConv3d(n, width, 3, bias=False, indice_key=f"at {width}") for n in (inputs, width)
    )
    result = block(*normed(first), *normed(second)[:2])
    if inputs != width:
        result["identity"] = spconv.SparseSequential(pointwise(inputs, width))
    return result


def run_residual(modules: nn.ModuleDict, x: SparseConvTensor) -> SparseConvTensor:
    y = modules.sequence(x)
    y.features.add_((modules.identity(x) if "identity" in modules else x).features).relu_()
    return y


def level(width: int) -> nn.ModuleDict:
    modules = nn.ModuleDict({"Head": residual(width, width)})
    if width < 64:
        shared = {"bias": False, "indice_key": f"from {width}"}
        modules["Encode"] = block(*normed(spconv.SparseConv3d(width, 2 * width, 3, 2, 1, **shared)))
        modules["U"] = level(2 * width)
        modules["Decode"] = block(*normed(spconv.SparseInverseConv3d(2 * width, width, 3, **shared)))
        modules["Tail"] = residual(2 * width, width)
    return modules


def run_level(modules: nn.ModuleDict, x: SparseConvTensor) -> SparseConvTensor:
    x = run_residual(modules.Head, x)
    if "U" not in modules:
        return x
    below = modules.Decode.sequence(run_level(modules.U, modules.Encode.sequence(x)))
    return run_residual(modules.Tail, joined(x, below))


def smart_tree(file: Path, dtype: torch.dtype) -> Network:
    """spconv's own modules take the checkpoint as it is, so nothing here knows the layout of a weight."""
    heads = {"radius_head": 1, "direction_head": 3, "class_head": 2}
    modules = nn.ModuleDict({"input_conv": block(*normed(pointwise(3, 8))), "UNet": level(8)})
    for name, outputs in heads.items():
        modules[name] = block(*normed(pointwise(8, 8)), *normed(pointwise(8, 4)), pointwise(4, outputs))
    modules.load_state_dict(load_file(file))
    modules.to(dtype).eval()

    def run(x: SparseConvTensor) -> Tensor:
        x = run_level(modules.UNet, modules.input_conv.sequence(x))
        return torch.cat([modules[name].sequence(x).features for name in heads], 1)

    return run


def convolution(layer: dict[str, Any], weight: Tensor) -> nn.Module:
    """From weights [taps, inputs, outputs]. The layers of one level share their rule books."""
    _, inputs, outputs = weight.shape
    size, number = layer["size"], int(layer["name"].split(".")[0].removeprefix("level"))
    if layer["type"] == "submanifold":
        module = spconv.SubMConv3d(inputs, outputs, size, bias=False, indice_key=f"at {number}")
    elif layer["type"] == "inverse":
        module = spconv.SparseInverseConv3d(inputs, outputs, size, bias=False, indice_key=f"to {number + 1}")
    else:
        module = spconv.SparseConv3d(
            inputs, outputs, size, layer["stride"], bias=False, indice_key=f"to {number}"
        )
    module.weight.data = weight.permute(2, 0, 1).reshape(module.weight.shape).contiguous()
    return module.eval()


def unet(file: Path, dtype: torch.dtype) -> Network:
    """At its fastest: each batch norm is folded into the weights before it, and the rest works in place."""
    tensors = {name: tensor.to(dtype) for name, tensor in load_file(file).items()}
    layers = json.loads(safe_open(file, "pt").metadata()["pointcl"])["sparse"]["layers"]
    modules, shifts = {}, {}
    for layer, after in zip(layers, layers[1:], strict=False):
        if after["type"] == "batch_norm":
            norm = after["name"]
            scale = tensors[f"{norm}.weight"] / (tensors[f"{norm}.running_var"] + after["eps"]).sqrt()
            shifts[norm] = tensors[f"{norm}.bias"] - scale * tensors[f"{norm}.running_mean"]
            modules[layer["name"]] = convolution(layer, tensors[f"{layer['name']}.weight"] * scale)
    kept = {name for layer in layers for name in layer.get("from", [])}

    def run(x: SparseConvTensor) -> Tensor:
        values: dict[str, SparseConvTensor] = {}
        for layer in layers[:-1]:
            name, kind = layer["name"], layer["type"]
            if kind == "batch_norm":
                x.features.add_(shifts[name])
            elif kind == "relu":
                x.features.relu_()
            elif kind == "add":
                x.features.add_(values.pop(layer["from"][1]).features)
            elif kind == "join":
                x = joined(*(values.pop(part) for part in layer["from"]))
            else:
                x = modules[name](x)
            if name in kept:
                values[name] = x
        return torch.addmm(tensors["output.bias"], x.features, tensors["output.weight"][0])

    return run


def main(name: str, file: Path, folder: Path, threads: int, size: list[int]) -> None:
    keep_freed_memory()
    logging.getLogger("torch.fx._symbolic_trace").setLevel(logging.ERROR)  # about a call of spconv's
    load = functools.cache({"smart_tree": smart_tree, "unet": unet}[name])
    sites = torch.frombuffer(bytearray((folder / "sites").read_bytes()), dtype=torch.int32).view(-1, 3)
    stored = torch.frombuffer(bytearray((folder / "features").read_bytes()), dtype=torch.float32)
    indices = nn.functional.pad(sites, (1, 0))  # all in cloud 0
    for line in sys.stdin:
        request = line.strip()
        torch.set_num_threads(threads if request in ("run", "save") else 1)
        features = stored.view(len(sites), -1).to(torch.float64 if request == "double" else torch.float32)
        network = load(file, features.dtype)
        start = time.perf_counter()
        with torch.inference_mode():
            result = network(SparseConvTensor(features, indices, size, 1))
        seconds = time.perf_counter() - start
        if request != "run":
            result.float().numpy().tofile(folder / "output")
        print(seconds, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]), [*map(int, sys.argv[5:])])
