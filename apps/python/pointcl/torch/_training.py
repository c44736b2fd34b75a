"""Training and scoring on files. The library prepares the inputs, exactly as it does for `pointcl infer`."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np
import torch
from torch import Tensor, nn

from .. import _core, survey
from .._cloud import Path
from .._errors import ArgumentError, DataError
from .._jobs import Paths, path_list, split
from ._network import PointNetwork

Rotation = Literal["none", "z", "any"]
_NETWORK_STAGES = ("sampling", "search", "grouping", "gemm")


class DataOptions(TypedDict, total=False):
    """How files are read and prepared, as for pointcl.survey.infer()."""

    labels: str
    category: str
    unit: str
    axes: str
    votes: int
    max_passes: int


class _Sample(NamedTuple):
    path: Path
    label: int | None
    """A classifier's. A segmenter's labels are in the file."""


def _samples(model: _core.Model, inputs: Paths, held_out: bool) -> list[_Sample]:
    paths = path_list(inputs)
    samples = [_Sample(path, None) for path in paths]
    if model.task == "classification":
        samples = [sample for folder in paths for sample in _shapes(model, folder, held_out)]
    if not samples:
        raise DataError(
            f"there is nothing to {'score' if held_out else 'train on'} in {list(map(str, paths))}"
        )
    return samples


def _shapes(model: _core.Model, folder: Path, held_out: bool) -> list[_Sample]:
    if not os.path.isdir(folder):
        raise ArgumentError(f"{folder}: a classifier takes a folder with a folder for each class")
    shapes, classes = _core.find_shapes(folder), model.classes
    if unknown := {name for _, name, _ in shapes} - set(classes):
        raise DataError(f"{folder}: {min(unknown)!r} is none of the model's classes, which are {classes}")
    is_divided = any(is_held for _, _, is_held in shapes)
    return [
        _Sample(path, classes.index(name))
        for path, name, held in shapes
        if held == held_out or not is_divided
    ]


def has_held_out_shapes(folder: Path) -> bool:
    return os.path.isdir(folder) and any(held for _, _, held in _core.find_shapes(folder))


def _examples(model: _core.Model, inputs: Paths, options: DataOptions) -> tuple[Tensor, Tensor]:
    of_job, own = split(options, DataOptions)
    prepared = _core.InferOptions(model, **own)
    points, truths = [], []
    for path, label in _samples(model, inputs, held_out=False):
        passes, labels = _core.examples(_core.Job([path], **of_job), model, prepared)
        labels = labels if label is None else np.full(len(passes), label, np.int32)
        useful = (labels >= 0).any(axis=tuple(range(1, labels.ndim)))
        points.append(passes[useful])
        truths.append(labels[useful])
    if not any(map(len, points)):
        raise DataError(f"no point has a label from 0 to {len(model.classes) - 1}")
    return torch.from_numpy(np.concatenate(points)), torch.from_numpy(np.concatenate(truths))


def _turned(points: Tensor, rotation: Rotation, channels: list[str]) -> Tensor:
    if rotation == "none":
        return points
    # A normal quaternion gives a uniform rotation.
    axis = torch.randn(len(points), 3) * torch.tensor([1, 1, 1] if rotation == "any" else [0, 0, 1])
    angle = 2 * torch.atan2(axis.norm(dim=1), torch.randn(len(points)))
    turn = nn.functional.normalize(axis, dim=1) * angle[:, None]
    matrices = torch.linalg.matrix_exp(torch.linalg.cross(turn[:, None], torch.eye(3)[None]))
    triples = zip(channels, points.chunk(len(channels), dim=2), strict=True)
    return torch.cat(
        [xyz @ matrices if kind in ("position", "normal") else xyz for kind, xyz in triples], dim=2
    )


def _category_number(model: _core.Model, category: str) -> Tensor | None:
    """The library has accepted it."""
    if not model.categories:
        return None
    names = [name.lower() for name in model.categories]
    return torch.tensor(names.index(category.lower()) if category.lower() in names else int(category or 0))


def fit(
    network: PointNetwork,
    inputs: Paths,
    *,
    epochs: int = 4,
    batch: int = 4,
    learning_rate: float = 5e-5,
    fine_tune: bool = True,
    rotation: Rotation = "none",
    seed: int = 0,
    progress: Callable[[float, float], None] | None = None,
    **options: Unpack[DataOptions],
) -> list[float]:
    """Trains the network with its approximations, by AdamW, and returns each epoch's mean loss.

    A segmenter takes labelled scans. A classifier takes folders with a folder for each class, and leaves
    their test folders out. `fine_tune` keeps the batch norms' statistics, and uses no dropout; turn it off
    for a new network. `progress` gets the epochs done and the epoch's loss so far, after each step.
    """
    if epochs < 1 or batch < 1 or not 0 < learning_rate < math.inf or rotation not in ("none", "z", "any"):
        raise ArgumentError(
            "the epochs, batch and learning rate must be positive, and the rotation 'none', 'z' or 'any'"
        )
    model = network.model()
    points, labels = _examples(model, inputs, options)
    category, channels = _category_number(model, options.get("category", "")), _core.channels_of(model)
    place = next(network.parameters()).device
    steps = max(1, len(points) // batch)
    optimiser = torch.optim.AdamW(network.parameters(), learning_rate)
    losses = []
    network.train(not fine_tune)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for epoch in range(epochs):
            total = 0.0
            for step, rows in enumerate(torch.randperm(len(points)).tensor_split(steps)):
                done = (epoch * steps + step + 0.5) / (epochs * steps)
                for group in optimiser.param_groups:
                    group["lr"] = learning_rate * min(10 * done, 1) * (1 + math.cos(math.pi * done)) / 2
                scores = network(_turned(points[rows], rotation, channels).to(place), category)
                truth = labels[rows].to(place, torch.int64).ravel()
                loss = nn.functional.cross_entropy(scores.flatten(end_dim=-2), truth, ignore_index=-1)
                if not torch.isfinite(loss):
                    raise DataError(f"the training diverged in epoch {epoch + 1}; lower the learning rate")
                optimiser.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                nn.utils.clip_grad_norm_(network.parameters(), 1)
                optimiser.step()
                total += loss.item()
                if progress:
                    progress(epoch + (step + 1) / steps, total / (step + 1))
            losses.append(total / steps)
    network.eval()
    return losses


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """A model's score on the device."""

    accuracy: float
    scored: int
    """Points, or a classifier's shapes."""
    seconds: float
    """In the network: sampling, search, grouping and matrix products."""


def evaluate(
    model: _core.Model, inputs: Paths, *, approximate: str | None = None, **options: Unpack[DataOptions]
) -> Evaluation:
    """Scores what `pointcl infer` gives for labelled scans, or for the test folders of a classifier's."""
    asked: dict[str, Any] = {**options, **({} if approximate is None else {"approximate": approximate})}
    right, scored, seconds = 0.0, 0, 0.0
    samples = _samples(model, inputs, held_out=True)
    survey.infer(model, samples[0].path, **asked)  # compiles the kernels, which is not to be timed
    for path, label in samples:
        found = survey.infer(model, path, **asked)
        seconds += sum(found.report.seconds.get(stage, 0) for stage in _NETWORK_STAGES)
        if label is not None:
            right, scored = right + (label in found.predictions), scored + 1
        elif found.score:
            right, scored = right + found.score.accuracy * found.score.points, scored + found.score.points
        else:
            raise DataError(f"{path}: it has no labels from 0 to {len(model.classes) - 1} to score against")
    return Evaluation(accuracy=right / scored, scored=scored, seconds=seconds)
