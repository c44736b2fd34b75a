"""Jobs from files to files, at any size, as the program runs them.

The inputs are one survey, so a point's neighbours may lie in any of them. Each of `outputs` gets all the
inputs, and its extension picks its kind; `out_dir` gets a file for each. Options have the names of the
program's flags.
"""

from typing import Unpack

from . import _core
from ._cloud import Path
from ._errors import warn
from ._jobs import CoverageOptions, DensityOptions, InferOptions, Paths, open_model, path_list, split
from ._reports import ClassReport, Coverage, InferReport, Place, PulseDensity, RegionCoverage, Report, Score

__all__ = [
    "ClassReport",
    "Coverage",
    "InferReport",
    "Place",
    "PulseDensity",
    "RegionCoverage",
    "Report",
    "Score",
    "coverage",
    "density",
    "infer",
]


def _warn_of_failures(report: Report) -> None:
    for failure in report.failures:
        warn(failure)


def density(inputs: Paths, outputs: Paths = (), **options: Unpack[DensityOptions]) -> Report:
    """`pointcl density`. An output is a point file, a .npy, a .png or an .html page."""
    of_job, own = split(options, DensityOptions)
    job = _core.Job(path_list(inputs), path_list(outputs), **of_job)
    report: Report = _core.density_job(job, _core.DensityOptions(**own))
    _warn_of_failures(report)
    return report


def coverage(inputs: Paths, outputs: Paths = (), **options: Unpack[CoverageOptions]) -> Coverage:
    """`pointcl coverage`. An output is an .html page, a .tif or a .geojson."""
    of_job, own = split(options, CoverageOptions)
    job = _core.Job(path_list(inputs), path_list(outputs), **of_job)
    verdict: Coverage = _core.coverage_job(job, _core.CoverageOptions(**own))
    return verdict


def infer(
    model: _core.Model | Path, inputs: Paths, outputs: Paths = (), **options: Unpack[InferOptions]
) -> InferReport:
    """`pointcl infer`, with a Model, a model file or "airborne". Only a sparse segmenter takes a survey."""
    of_job, own = split(options, InferOptions)
    opened = open_model(model, of_job)
    job = _core.Job(path_list(inputs), path_list(outputs), **of_job)
    found: InferReport = _core.infer_job(job, opened, _core.InferOptions(opened, **own))
    _warn_of_failures(found.report)
    return found
