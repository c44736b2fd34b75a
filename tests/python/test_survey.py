import dataclasses
import json
from pathlib import Path

import laspy
import numpy as np
import pointcl
import pytest
from gis import lattice, outside, save_las
from program import assert_density
from pytest import approx
from scene import scene_of


def test_density_of_a_survey_goes_on_past_a_bad_tile():
    points = np.random.default_rng(1).random((2000, 3)) * 20
    tiles = [
        save_las("west.las", points[points[:, 0] < 10]),
        save_las("east.las", points[points[:, 0] >= 10]),
    ]
    Path("bad.las").write_text("no points")
    options = {"k": 6, "output_format": "laz", "memory_limit": 2e9, "devices": [0]}
    with pytest.warns(pointcl.DataWarning, match="bad.las"):
        report = pointcl.survey.density([*tiles, "bad.las"], out_dir="out", **options)
    assert report.points == 2000 and [path.name for path in report.outputs] == ["west.laz", "east.laz"]
    assert len(report.failures) == 1 and "bad.las" in report.failures[0]
    found = list(map(laspy.read, report.outputs))
    densities = np.concatenate([las.density for las in found])
    assert_density(densities, np.concatenate([las.xyz for las in found]), 6)
    assert report.percentiles[100] == densities.max()
    with pytest.raises(TypeError, match="'kk' is none of the options"):
        pointcl.survey.density(tiles, kk=6)
    with pytest.raises(ValueError, match="memory_limit must be a number"):
        pointcl.survey.density(tiles, memory_limit="2G")


def test_coverage_finds_a_void():
    save_las("in.las", outside(lattice(60, 60, 0.5), 20, 20, 30, 26))
    verdict = pointcl.survey.coverage("in.las", "voids.geojson", spacing=0.5)
    assert not verdict.passed and verdict.verdict.startswith("Fail")
    assert [void.area for void in verdict.voids] == [approx(60)]
    assert verdict.overall.pulses == 14_160 and verdict.overall.area == approx(3600, rel=1e-3)
    assert len(json.loads(Path("voids.geojson").read_text())["features"]) == 1
    assert dataclasses.asdict(verdict)["report"]["metres"]


def test_a_page_holds_the_points_and_their_values(xyz):
    page = pointcl.view(xyz, np.arange(3000.0), max_points=1000)
    page.save("page.html")
    scene = scene_of("page.html")
    assert scene["colour_by"] == "value" and 500 < scene["shown"] <= 1000
    with pytest.raises(ValueError, match="'height'"):
        pointcl.view(xyz, "height")
    with pytest.raises(ValueError, match="one value for each"):
        pointcl.view(xyz, xyz)
