"""What jobs report. Lengths and areas are in metres where the unit is known."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Report:
    """The counts cover the inputs that this run computed."""

    points: int
    valid_points: int
    duplicates: int
    field: str
    value_unit: str
    """Such as "points/m²"."""
    metres: bool
    """False when lengths are in the data's own unit."""
    percentiles: dict[int, float]
    outputs: list[Path]
    skipped: list[Path]
    """Outputs that were finished already."""
    failures: list[str]
    """A message for each bad input of a job with an out_dir."""
    devices: list[str]
    seconds: dict[str, float]
    """By stage. Stages overlap."""


@dataclass(frozen=True, kw_only=True)
class Place:
    """A void, or a thin place of a region, in the files' own coordinates. A void's z is NaN."""

    area: float
    centre: list[float]
    min: list[float]
    max: list[float]
    region: str


@dataclass(frozen=True, kw_only=True)
class PulseDensity:
    """Of an airborne survey, or of one flight line. Pulses are first returns."""

    points: int
    pulses: int
    area: float
    point_density: float
    pulse_density: float


@dataclass(frozen=True, kw_only=True)
class RegionCoverage:
    """The verdict on one region of relevance."""

    name: str
    spacing: float
    points: int
    share_met: float
    upright: bool
    passed: bool


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """Whether a scan is dense enough, and where it is not."""

    passed: bool
    verdict: str
    occupied_fraction: float
    voids: list[Place]
    """Largest first, up to max_places of void_count."""
    void_count: int
    total_void_area: float
    overall: PulseDensity
    flight_lines: dict[int, PulseDensity]
    density_met: bool
    ignored_points: int
    regions: list[RegionCoverage]
    report: Report


@dataclass(frozen=True, kw_only=True)
class ClassReport:
    """The points that got a class, its probability from a classifier, and its IoU if it was scored."""

    name: str
    points: int
    probability: float | None
    iou: float | None


@dataclass(frozen=True, kw_only=True)
class Score:
    """Against the true classes in a field of the input."""

    field: str
    points: int
    accuracy: float
    mean_iou: float


@dataclass(frozen=True, kw_only=True)
class InferReport:
    """What a network found."""

    classes: list[ClassReport]
    predictions: dict[int, int]
    """The points that got each prediction."""
    score: Score | None
    report: Report
