"""The options of jobs, under the names of the program's flags, and their way into the library."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from . import _core
from ._cloud import Path
from ._errors import ArgumentError

Paths = Path | Iterable[Path]


class JobOptions(TypedDict, total=False):
    """For any job. `memory_limit` is in bytes, and `devices` share the tiles."""

    out_dir: Path
    only: Sequence[Path]
    redo: bool
    unit: str
    field: str
    input_format: str
    columns: Sequence[str]
    output_format: str
    devices: Sequence[str | int]
    memory_limit: int
    tile_points: int
    temp_dir: Path


class DensityOptions(JobOptions, total=False):
    """As for pointcl.density()."""

    k: int
    radius: float
    measure: Literal["inverse-sum", "spacing", "surface", "volume"]
    method: Literal["auto", "brute", "partitioned"]
    distinct: bool


class CoverageOptions(JobOptions, total=False):
    """With `regions` the scan is judged as terrestrial, and otherwise as airborne."""

    spacing: float
    quality: str
    min_share: float
    min_density: float
    void_area: float
    allow_voids: bool
    max_places: int
    boundary: Path
    regions: Path
    k: int


class LabelOptions(TypedDict, total=False):
    """How a scan goes through a network."""

    approximate: str
    category: str
    points: int
    block_size: float
    block_stride: float
    axes: str
    votes: int
    max_passes: int


class InferOptions(JobOptions, LabelOptions, total=False):
    """`labels` is the field to score against, and `keep` the classes that stay in a classification."""

    labels: str
    keep: Sequence[int]


def path_list(paths: Paths) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def split(options: Mapping[str, Any], known: type[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The job's options, and the operation's."""
    if unknown := options.keys() - known.__optional_keys__:
        raise TypeError(f"{min(unknown)!r} is none of the options {sorted(known.__optional_keys__)}")
    of_job = {name: value for name, value in options.items() if name in JobOptions.__optional_keys__}
    if "only" in of_job:
        of_job["only"] = path_list(of_job["only"])
    if (devices := of_job.get("devices")) is not None:
        of_job["devices"] = [str(devices)] if isinstance(devices, str | int) else list(map(str, devices))
    for name in of_job.keys() & {"memory_limit", "tile_points"}:
        if not isinstance(of_job[name], numbers.Real) or not 0 <= float(of_job[name]) < 2**63:
            raise ArgumentError(f"{name} must be a number from 0, not {of_job[name]!r}")
        of_job[name] = int(of_job[name])
    return of_job, {name: value for name, value in options.items() if name not in of_job}


def open_model(model: _core.Model | Path, of_job: dict[str, Any]) -> _core.Model:
    """The built-in model fills the classification unless the job names another field."""
    if model == "airborne":
        of_job.setdefault("field", "classification")
        return _core.Model.airborne()
    return model if isinstance(model, _core.Model) else _core.Model(model)
