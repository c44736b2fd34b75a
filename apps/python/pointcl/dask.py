"""Surveys on a dask.distributed cluster: a task for each tile, with its neighbours as context.

The calls take the options of pointcl.survey, and give its results. Every worker must see the files under the
same paths as the client. Each takes one of its machine's best devices, unless POINTCL_DEVICE names one.
"""

import os
import pathlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, Unpack
from uuid import uuid4

from distributed import Client, Future, as_completed

from . import _core, _worker
from ._cloud import Path
from ._errors import ArgumentError, DataError, FileError, UnsupportedError, warn
from ._jobs import CoverageOptions, DensityOptions, InferOptions, Paths, open_model, path_list, split
from ._reports import Coverage, InferReport, Report

__all__ = ["Tiles", "coverage", "density", "infer"]

Result = TypeVar("Result", Report, InferReport)


@dataclass(frozen=True, kw_only=True)
class Tiles(Generic[Result]):
    """What the tasks of a survey reported."""

    results: dict[pathlib.Path, Result]
    """For each input that was finished, now or by an earlier run."""
    failures: list[str]
    """A message for each bad input, which names it."""

    @property
    def points(self) -> int:
        """Those that this run computed."""
        return sum(_report_of(result).points for result in self.results.values())


def _report_of(result: Report | InferReport) -> Report:
    return result if isinstance(result, Report) else result.report


def _absolute(path: Path) -> pathlib.Path:
    """Workers have working folders of their own."""
    return pathlib.Path(path).absolute()


def _for_workers(options: Mapping[str, Any]) -> dict[str, Any]:
    if "devices" in options:
        raise ArgumentError("each worker has a device of its own; POINTCL_DEVICE on a worker names it")
    paths = ("out_dir", "temp_dir", "boundary", "regions")
    return {name: _absolute(value) if name in paths else value for name, value in options.items()}


class _Tasks:
    """The tasks of one call."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.futures: list[Future[Any]] = []
        self._warned: set[str] = set()

    def start(
        self, work: Callable[..., Any], inputs: Sequence[pathlib.Path], *shared: Any
    ) -> list[Future[Any]]:
        """A task for each input. What they share is in the graph once, so it outlives any worker."""
        name = f"pointcl-{work.__name__}-{uuid4().hex}"
        common = self._client.submit(_worker.Sealed.open, _worker.Sealed(shared), key=f"{name}-shared")
        keys = [(name, number) for number in range(len(inputs))]
        started: list[Future[Any]] = self._client.map(_worker.run, inputs, key=keys, work=work, shared=common)
        self.futures += [common, *started]
        return started

    def result(self, future: Future[Any]) -> Any:
        value, warnings = future.result()
        for message in warnings:
            if message not in self._warned:
                self._warned.add(message)
                warn(message)
        return value

    def results(self, futures: list[Future[Any]], failures: list[str] | None) -> list[Any]:
        """With a list for them, the faults of single inputs go there and give None."""
        found = {}
        for future in as_completed(futures, loop=self._client.loop):
            try:
                found[future.key] = self.result(future)
            except (DataError, FileError, UnsupportedError) as error:
                if failures is None:
                    raise
                failures.append(str(error))
        return [found.get(future.key) for future in futures]


@contextmanager
def _tasks(client: Client) -> Iterator[_Tasks]:
    tasks = _Tasks(client)
    try:
        yield tasks
    finally:
        client.cancel(tasks.futures)


def _inputs(inputs: Paths) -> list[pathlib.Path]:
    paths = [_absolute(path) for path in path_list(inputs)]
    if not paths:
        raise ArgumentError("no input is named")
    return paths


def _targets(inputs: list[pathlib.Path], only: Sequence[Path]) -> list[pathlib.Path]:
    if not only:
        return inputs
    wanted = {os.fspath(path): _absolute(path).resolve() for path in only}
    place_of = {path: path.resolve() for path in inputs}
    names, places = {path.name for path in inputs}, set(place_of.values())
    for given, place in wanted.items():
        if given not in names and place not in places:
            raise ArgumentError(f"{given} is to be computed alone, but is not one of the inputs")
    wanted_places = set(wanted.values())
    wanted_names = {given for given, place in wanted.items() if place not in places}
    return [path for path in inputs if path.name in wanted_names or place_of[path] in wanted_places]


def _measure(
    tasks: _Tasks, inputs: list[pathlib.Path], of_job: dict[str, Any], failures: list[str] | None
) -> _worker.Survey:
    """Reads each tile's box, so that a later task opens only the tiles around its own."""
    reading = {name: of_job[name] for name in of_job.keys() & {"input_format", "columns"}}
    found = [tile for tile in tasks.results(tasks.start(_worker.measure, inputs, reading), failures) if tile]
    # A tile without a box is always opened. So with one of each CRS, every task compares all the units.
    of_each_crs = {crs: path for path, box, crs in found if box}
    opened = set(of_each_crs.values()) if len(of_each_crs) > 1 else set()
    return _worker.Survey([(path, None if path in opened else box) for path, box, _ in found], of_job)


def _in_tiles(
    client: Client, inputs: Paths, of_job: dict[str, Any], work: Callable[..., Result], *own: Any
) -> Tiles[Result]:
    if "out_dir" not in of_job:
        raise ArgumentError("each tile gets a file of its own, so out_dir is needed")
    paths = _inputs(inputs)
    targets = _targets(paths, of_job.pop("only", ()))
    failures: list[str] = []
    with _tasks(client) as tasks:
        if work is _worker.infer_alone:
            survey = _worker.Survey([], of_job)
            names = Counter(survey.output_of(path) for path in paths)
            if max(names.values()) > 1:
                raise ArgumentError(f"two results would go to {names.most_common(1)[0][0]}")
        else:
            survey = _measure(tasks, paths, of_job, failures)
            readable = {path for path, _ in survey.tiles}
            targets = [path for path in targets if path in readable]
        # A survey's task lists its bad inputs itself, and raises only what is wrong with the whole.
        listed = failures if work is _worker.infer_alone else None
        found = tasks.results(tasks.start(work, targets, survey, *own), listed)
    results = {}
    for path, result in zip(targets, found, strict=True):
        if result and (report := _report_of(result)):
            failures += report.failures
            if report.outputs or report.skipped:
                results[path] = result
    failures = sorted(set(failures))
    for failure in failures:
        warn(failure)
    return Tiles(results=results, failures=failures)


def density(client: Client, inputs: Paths, **options: Unpack[DensityOptions]) -> Tiles[Report]:
    """Writes each input with its density into `out_dir`. Tiles that are finished already are skipped."""
    of_job, own = split(_for_workers(options), DensityOptions)
    _core.DensityOptions(**own)
    return _in_tiles(client, inputs, of_job, _worker.density, own)


def infer(client: Client, model: Path, inputs: Paths, **options: Unpack[InferOptions]) -> Tiles[InferReport]:
    """Writes each input with its labels into `out_dir`. `model` is a model file, or "airborne".

    A sparse segmenter sees a tile's neighbours. Any other model takes each input as a scene or a shape.
    """
    if isinstance(model, _core.Model):
        raise ArgumentError("the workers read the model themselves, so name its file")
    of_job, own = split(_for_workers(options), InferOptions)
    opened = open_model(model, of_job)
    _core.InferOptions(opened, **own)
    takes_surveys = opened.architecture == "sparse" and opened.task != "classification"
    work = _worker.infer if takes_surveys else _worker.infer_alone
    return _in_tiles(client, inputs, of_job, work, model if model == "airborne" else _absolute(model), own)


def coverage(
    client: Client, inputs: Paths, outputs: Paths = (), **options: Unpack[CoverageOptions]
) -> Coverage:
    """One verdict on the whole survey. The workers tally the tiles, and the client judges and writes.

    An airborne .html page makes the client read all the points. A terrestrial one is refused.
    """
    of_job, own = split(_for_workers(options), CoverageOptions)
    paths, files = _inputs(inputs), [_absolute(path) for path in path_list(outputs)]
    job, required = _core.Job(paths, files, **of_job), _core.CoverageOptions(**own)
    with _tasks(client) as tasks:
        # The library checks the options and outputs before it asks for the first tally.
        try:
            _core.judge_tallies(job, required, _worker.no_tally)
        except _worker.NoTally:
            pass
        if "regions" in own:
            survey = _measure(tasks, paths, of_job, None)
        else:
            survey = _worker.Survey([(path, None) for path in paths], of_job)
        tallies = tasks.start(_worker.tally, paths, survey, files, own)
        for future in as_completed(tallies, loop=client.loop):
            if future.status == "error":
                future.result()
        verdict: Coverage = _core.judge_tallies(job, required, lambda number: tasks.result(tallies[number]))
    return verdict
