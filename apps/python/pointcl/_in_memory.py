"""The viewer and whole-scan inference for points in memory. The library does both from files."""

import html
import pathlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, survey
from ._cloud import Cloud, Path, read, write
from ._errors import ArgumentError
from ._jobs import LabelOptions


def _as_cloud(points: Cloud | ArrayLike) -> Cloud:
    return points._copy() if isinstance(points, Cloud) else Cloud(points)


@contextmanager
def _as_file(cloud: Cloud) -> Iterator[tuple[pathlib.Path, str]]:
    """Gives a file that holds the cloud, and the unit to read it with."""
    scale = None if cloud.crs.wkt or cloud.unit else cloud.metres_per_unit
    # A PLY file has no room for a unit without a CRS, nor for another format's records.
    plain = Cloud(cloud.xyz * (scale or 1), cloud.fields, crs=cloud.crs if cloud.crs.wkt else None)
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "points")
        write(path, plain, format="ply")
        yield path, "m" if scale else cloud.unit


class Page:
    """The viewer with its points inside, as one HTML page. A notebook shows it inline."""

    def __init__(self, html: str, *, height: int = 600) -> None:
        self.html = html
        self.height = height

    def save(self, path: Path) -> None:
        """Writes the page, which opens offline."""
        _core.write_file(path, self.html.encode())

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" sandbox="allow-scripts allow-downloads" '
            f'allow="fullscreen" style="width: 100%; height: {self.height:d}px; border: 0"></iframe>'
        )


def view(
    points: Cloud | ArrayLike,
    colour_by: str | ArrayLike | None = None,
    *,
    max_points: int = 500_000,
    height: int = 600,
) -> Page:
    """The points in the viewer, coloured by a field's name or by a value for each.

    A larger cloud is thinned evenly to `max_points`. `height` is in pixels, in a notebook.
    """
    cloud = _as_cloud(points)
    if colour_by is not None and not isinstance(colour_by, str):
        cloud["value"], colour_by = colour_by, "value"
        if cloud["value"].size != len(cloud):
            raise ArgumentError(
                "colour_by takes one value for each point; colours are the fields red, green and blue"
            )
    with _as_file(cloud) as (path, unit):
        page = path.with_suffix(".html")
        _core.view_job(
            _core.Job(
                [path],
                [page],
                input_format="ply",
                unit=unit,
                colour_by=colour_by or "",
                max_points=max_points,
            )
        )
        return Page(page.read_text(encoding="utf-8"), height=height)


def infer(
    model: _core.Model | Path,
    scan: Cloud | ArrayLike,
    /,
    *,
    device: str | int | None = None,
    **options: Unpack[LabelOptions],
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Each point's prediction and confidence, as `pointcl infer` gives them; -1 and NaN if it is invalid.

    `model` is a Model, a model file, or "airborne". The cloud's fields give colours and the like.
    """
    cloud = _as_cloud(scan)
    for result in ("prediction", "confidence"):
        cloud.fields.pop(result, None)
    with _as_file(cloud) as (path, unit):
        labelled = path.with_suffix(".ply")
        survey.infer(
            model,
            path,
            labelled,
            input_format="ply",
            unit=unit,
            field="prediction",
            labels="",
            devices=[] if device is None else [device],
            **options,
        )
        found = read(labelled)
    return found["prediction"], found["confidence"]
