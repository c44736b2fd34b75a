"""What runs on a Dask worker."""

import fcntl
import functools
import itertools
import os
import pathlib
import pickle
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from distributed import get_worker

from . import _core
from ._cloud import Path
from ._errors import FileError, collected_warnings
from ._jobs import open_model
from ._reports import InferReport, Report

Box = tuple[Sequence[float], Sequence[float]]

# A job fills the device and the memory that it is given, so a worker's threads take turns.
_turn = threading.Lock()


class Sealed:
    """Keeps Dask from searching a long list of arguments for futures."""

    def __init__(self, value: Any) -> None:
        self._bytes = pickle.dumps(value)

    def open(self) -> Any:
        return pickle.loads(self._bytes)


@functools.cache
def _place_on_machine() -> int:
    """The lowest number that no other worker of this machine holds. A worker that dies frees its own."""
    folder = pathlib.Path(get_worker().local_directory).parent
    for place in itertools.count():
        lock = os.open(folder / f"pointcl-worker-{place}", os.O_CREAT | os.O_RDWR, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            os.close(lock)
    return place


def own_device() -> str:
    """The workers of a machine take its devices of the best kind and driver in turn."""
    if selector := os.environ.get("POINTCL_DEVICE"):
        return selector
    kinds = [(device.kind, device.platform) for device in _core.devices()]
    best = [position for position, kind in enumerate(kinds) if kind == kinds[0]]
    return str(best[_place_on_machine() % len(best)])


@dataclass(frozen=True)
class Survey:
    """The inputs, each with its box if that is known, and the options of the job."""

    tiles: list[tuple[pathlib.Path, Box | None]]
    options: dict[str, Any]

    def job(self, tile: pathlib.Path, outputs: Sequence[Path] = (), needs_device: bool = True) -> _core.Job:
        inputs, boxes = zip(*self.tiles, strict=True)
        return _core.Job(inputs, outputs, only=[tile], boxes=boxes, **self.options_here(needs_device))

    def options_here(self, needs_device: bool = True) -> dict[str, Any]:
        # Dask pauses or ends a worker well before its limit, and the driver needs room too.
        memory = (get_worker().memory_manager.memory_limit or 0) // 2
        return {"memory_limit": memory, "devices": [own_device()] if needs_device else [], **self.options}

    def output_of(self, tile: pathlib.Path) -> pathlib.Path:
        extension = self.options.get("output_format", "").lstrip(".")
        name = f"{tile.stem}.{extension}" if extension else tile.name
        return pathlib.Path(self.options["out_dir"], name)


def run(tile: pathlib.Path, work: Callable[..., Any], shared: tuple[Any, ...]) -> tuple[Any, list[str]]:
    """A task's result, and its warnings for the client."""
    with _turn, collected_warnings() as warnings:
        return work(tile, *shared), warnings


def measure(tile: pathlib.Path, reading: dict[str, Any]) -> tuple[pathlib.Path, Box | None, bytes]:
    """The tile, its box, and a mark that tiles with the same CRS share."""
    box, crs = _core.measure_input(_core.Job([tile], **reading))
    return tile, box, pickle.dumps(crs)


def density(tile: pathlib.Path, survey: Survey, own: dict[str, Any]) -> Report:
    report: Report = _core.density_job(survey.job(tile), _core.DensityOptions(**own))
    return report


def infer(tile: pathlib.Path, survey: Survey, model: Path, own: dict[str, Any]) -> InferReport:
    opened = open_model(model, {})
    found: InferReport = _core.infer_job(survey.job(tile), opened, _core.InferOptions(opened, **own))
    return found


def infer_alone(tile: pathlib.Path, survey: Survey, model: Path, own: dict[str, Any]) -> InferReport:
    options = survey.options_here()
    try:
        options.pop("out_dir").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"{error.filename}: cannot make this folder: {error.strerror}") from error
    opened = open_model(model, {})
    job = _core.Job([tile], [survey.output_of(tile)], **options)
    found: InferReport = _core.infer_job(job, opened, _core.InferOptions(opened, **own))
    return found


def tally(tile: pathlib.Path, survey: Survey, outputs: list[Path], own: dict[str, Any]) -> bytes:
    return _core.tally_coverage(survey.job(tile, outputs, "regions" in own), _core.CoverageOptions(**own))


class NoTally(Exception):
    """Ends a trial of a coverage job."""


def no_tally(_: int) -> NoReturn:
    raise NoTally
