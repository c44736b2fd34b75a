"""Runs PointNet++ or DGCNN in PyTorch for pointcl-bench, by the operations that their usual code takes.

Where that code sorts whole rows of distances, this takes the faster topk.

Usage: torch_peer.py NETWORK FOLDER CLOUDS POINTS CATEGORY THREADS

FOLDER holds model.safetensors and `input`, which is float32 [CLOUDS, POINTS, C]. Each line of standard input
starts a pass and is answered with its seconds. The line "save" also writes the result to `output`.
Tensors of features are [B, C, N], or [B, C, N, K] in a neighbourhood; positions are [B, N, 3].
"""

import ctypes
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch  # type: ignore[import-not-found]
import torch.nn.functional as F  # type: ignore[import-not-found]
from safetensors.torch import load_file  # type: ignore[import-not-found]
from torch import Tensor

Weights = dict[str, Tensor]
Level = tuple[int, list[tuple[float, int]]]  # centres, and each scale's radius and k

LEVELS: dict[str, list[Level]] = {
    "pointnet2_cls_ssg": [(512, [(0.2, 32)]), (128, [(0.4, 64)])],
    "pointnet2_cls_msg": [
        (512, [(0.1, 16), (0.2, 32), (0.4, 128)]),
        (128, [(0.2, 32), (0.4, 64), (0.8, 128)]),
    ],
    "pointnet2_part_msg": [(512, [(0.1, 32), (0.2, 64), (0.4, 128)]), (128, [(0.4, 64), (0.8, 128)])],
    "pointnet2_sem": [(1024, [(0.1, 32)]), (256, [(0.2, 32)]), (64, [(0.4, 32)]), (16, [(0.8, 32)])],
}


def linear(weights: Weights, name: str, x: Tensor) -> Tensor:
    operation = {2: F.linear, 3: F.conv1d, 4: F.conv2d}[x.dim()]
    return operation(x, weights[f"{name}.weight"], weights.get(f"{name}.bias"))


def layer(weights: Weights, name: str, norm: str, x: Tensor, slope: float = 0) -> Tensor:
    statistics = (weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
    x = F.batch_norm(linear(weights, name, x), *statistics)
    return F.leaky_relu_(x, slope) if slope else F.relu_(x)


def gather(rows: Tensor, indices: Tensor) -> Tensor:
    """From [B, N, C] and [B, ...] to [B, ..., C]."""
    clouds = torch.arange(len(rows)).view(-1, *[1] * (indices.dim() - 1))
    return rows[clouds, indices]


def squared_distances(queries: Tensor, points: Tensor) -> Tensor:
    table = (queries @ points.mT).mul_(-2)
    return table.add_(queries.square().sum(2)[:, :, None]).add_(points.square().sum(2)[:, None])


def farthest_points(xyz: Tensor, count: int) -> Tensor:
    picks = torch.zeros(len(xyz), count, dtype=torch.long)
    gaps = torch.full(xyz.shape[:2], torch.inf)
    for turn in range(1, count):
        last = gather(xyz, picks[:, turn - 1 : turn])
        gaps = torch.minimum(gaps, (xyz - last).square().sum(2))
        picks[:, turn] = gaps.argmax(1)
    return picks


def ball_query(xyz: Tensor, centres: Tensor, radius: float, k: int) -> Tensor:
    size = xyz.shape[1]
    rows = torch.where(squared_distances(centres, xyz) > radius**2, size, torch.arange(size))
    rows = rows.topk(k, largest=False).values
    return torch.where(rows == size, rows[:, :, :1], rows)


def chain(weights: Weights, linears: str, norms: str, x: Tensor) -> Tensor:
    for number in range(sum(name.startswith(f"{linears}.") for name in weights) // 2):
        x = layer(weights, f"{linears}.{number}", f"{norms}.{number}", x)
    return x


def mlp(weights: Weights, name: str, x: Tensor) -> Tensor:
    return chain(weights, f"{name}.mlp_convs", f"{name}.mlp_bns", x)


def abstraction(weights: Weights, name: str, level: Level, xyz: Tensor, x: Tensor) -> tuple[Tensor, Tensor]:
    count, scales = level
    centres = gather(xyz, farthest_points(xyz, count))
    results = []
    for scale, (radius, k) in enumerate(scales):
        rows = ball_query(xyz, centres, radius, k)
        offsets, features = gather(xyz, rows) - centres[:, :, None], gather(x.mT, rows)
        if len(scales) == 1:
            grouped = mlp(weights, name, torch.cat([offsets, features], 3).permute(0, 3, 1, 2))
        else:
            grouped = torch.cat([features, offsets], 3).permute(0, 3, 1, 2)
            grouped = chain(weights, f"{name}.conv_blocks.{scale}", f"{name}.bn_blocks.{scale}", grouped)
        results.append(grouped.amax(3))
    return centres, torch.cat(results, 1)


def interpolated(xyz: Tensor, coarse: Tensor, x: Tensor) -> Tensor:
    if coarse.shape[1] == 1:
        return x.expand(-1, -1, xyz.shape[1])
    squares, rows = squared_distances(xyz, coarse).topk(3, largest=False)
    shares = 1 / (squares + 1e-8)
    shares /= shares.sum(2, keepdim=True)
    return (gather(x.mT, rows) * shares[..., None]).sum(2).mT


def pointnet2(weights: Weights, levels: list[Level], points: Tensor, category: Tensor) -> Tensor:
    is_classifier = "fc1.weight" in weights
    clouds = [(points[:, :, :3], (points[:, :, 3:] if is_classifier else points).mT)]
    for level in levels:
        clouds.append(abstraction(weights, f"sa{len(clouds)}", level, *clouds[-1]))
    has_global_level = f"sa{len(clouds)}.mlp_convs.0.weight" in weights
    if has_global_level:
        xyz, x = clouds[-1]
        whole = mlp(weights, f"sa{len(clouds)}", torch.cat([xyz.mT, x], 1)[:, :, None]).amax(3)
        clouds.append((xyz[:, :1], whole))
    x = clouds[-1][1]
    if is_classifier:
        x = layer(weights, "fc2", "bn2", layer(weights, "fc1", "bn1", x[:, :, 0]))
        return linear(weights, "fc3", x).log_softmax(1)
    xyz, skip = clouds[0]
    skip = (
        torch.cat([category.expand(-1, -1, xyz.shape[1]), xyz.mT, skip], 1)
        if has_global_level
        else skip[:, :0]
    )
    clouds[0] = (xyz, skip)
    for number in range(len(clouds) - 1, 0, -1):
        xyz, skip = clouds[number - 1]
        x = mlp(weights, f"fp{number}", torch.cat([skip, interpolated(xyz, clouds[number][0], x)], 1))
    return linear(weights, "conv2", layer(weights, "conv1", "bn1", x)).log_softmax(1).mT


def blocks(weights: Weights, numbers: list[int], x: Tensor) -> Tensor:
    for number in numbers:
        x = layer(weights, f"conv{number}.0", f"conv{number}.1", x, 0.2)
    return x


def edge_stage(weights: Weights, numbers: list[int], x: Tensor, k: int) -> Tensor:
    rows = x.mT.contiguous()
    space = rows[:, :, 6:] if rows.shape[2] == 9 else rows
    neighbours = gather(rows, squared_distances(space, space).topk(k, largest=False).indices)
    own = rows[:, :, None].expand_as(neighbours)
    return blocks(weights, numbers, torch.cat([neighbours - own, own], 3).permute(0, 3, 1, 2)).amax(3)


def edge_stages(weights: Weights, stages: list[list[int]], x: Tensor, k: int) -> Tensor:
    results = [x]
    for numbers in stages:
        results.append(edge_stage(weights, numbers, results[-1], k))
    return torch.cat(results[1:], 1)


def dense_head(weights: Weights, norms: tuple[str, str], last: str, x: Tensor) -> Tensor:
    x = layer(weights, "linear1", norms[0], x, 0.2)
    return linear(weights, last, layer(weights, "linear2", norms[1], x, 0.2))


def dgcnn_classifier(weights: Weights, points: Tensor, _: Tensor) -> Tensor:
    x = blocks(weights, [5], edge_stages(weights, [[1], [2], [3], [4]], points.mT, 20))
    return dense_head(weights, ("bn6", "bn7"), "linear3", torch.cat([x.amax(2), x.mean(2)], 1))


def dgcnn_parts(weights: Weights, points: Tensor, category: Tensor) -> Tensor:
    inner = below(weights, "transform_net.")
    x = blocks(inner, [3], edge_stage(inner, [1, 2], points.mT, 40)).amax(2)
    points = points @ dense_head(inner, ("bn3", "bn4"), "transform", x).view(-1, 3, 3)
    x = edge_stages(weights, [[1, 2], [3, 4], [5]], points.mT, 40)
    whole = torch.cat([blocks(weights, [6], x).amax(2, keepdim=True), blocks(weights, [7], category)], 1)
    x = blocks(weights, [8, 9, 10], torch.cat([whole.expand(-1, -1, x.shape[2]), x], 1))
    return linear(weights, "conv11", x).mT


def dgcnn_semantic(weights: Weights, points: Tensor, _: Tensor) -> Tensor:
    x = edge_stages(weights, [[1, 2], [3, 4], [5]], points.mT, 20)
    whole = blocks(weights, [6], x).amax(2, keepdim=True)
    x = blocks(weights, [7, 8], torch.cat([whole.expand(-1, -1, x.shape[2]), x], 1))
    return linear(weights, "conv9", x).mT


DGCNN: dict[str, Callable[[Weights, Tensor, Tensor], Tensor]] = {
    "dgcnn_cls": dgcnn_classifier,
    "dgcnn_part": dgcnn_parts,
    "dgcnn_sem": dgcnn_semantic,
}


def below(weights: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): tensor for name, tensor in weights.items() if name.startswith(prefix)}


def keep_freed_memory() -> None:
    """By default glibc maps each large tensor afresh, and the page faults would count against PyTorch."""
    trim_threshold, most_mappings = -1, -4  # as mallopt numbers them
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(trim_threshold, -1)
        mallopt(most_mappings, 0)


def main(network: str, folder: Path, clouds: int, size: int, category: int, threads: int) -> None:
    keep_freed_memory()
    torch.set_num_threads(threads)
    weights = load_file(folder / "model.safetensors")
    weights = below(weights, "module.") or weights
    points = torch.frombuffer(bytearray((folder / "input").read_bytes()), dtype=torch.float32)
    points = points.view(clouds, size, -1)
    one_hot = F.one_hot(torch.full([clouds], category), 16).float()[:, :, None]
    for request in sys.stdin:
        start = time.perf_counter()
        with torch.inference_mode():
            if network in LEVELS:
                result = pointnet2(weights, LEVELS[network], points, one_hot)
            else:
                result = DGCNN[network](weights, points, one_hot)
        seconds = time.perf_counter() - start
        if request.strip() == "save":
            result.numpy().tofile(folder / "output")
        print(seconds, flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:]))
