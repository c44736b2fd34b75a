import io
import json
from pathlib import Path

import laspy
import numpy as np
import pytest
from program import BUILD, refusal, report, run


@pytest.mark.parametrize("extension", ["las", "laz", "ply", "pcd", "xyz", "csv"])
def test_convert_there_and_back(xyz, extension):
    run("convert", "scan.npy", f"there.{extension}")
    run("convert", f"there.{extension}", "back.npy")
    assert np.abs(np.load("back.npy") - xyz).max() <= (0.0005 if extension.startswith("la") else 0)


def test_info():
    Path("a.csv").write_bytes(b"x,y,z,temp\n1,2,3,4\nnan,0,0,5\n-1,7,0,6\n")
    info = report("info", "a.csv")
    assert [info[key] for key in ("points", "valid_points", "min", "max", "fields")] == [
        3,
        2,
        [-1, 2, 0],
        [1, 7, 3],
        ["temp"],
    ]


def test_text_from_a_file_stays_text():
    las = laspy.create(point_format=6, file_version="1.4")
    las.add_extra_dim(laspy.ExtraBytesParams("tag", "u1", "odd XY"))
    las.write("odd.las")
    Path("odd.las").write_bytes(Path("odd.las").read_bytes().replace(b"odd XY", b"odd \xa8\x1b"))
    assert report("info", "odd.las")["field_details"][-1]["description"].startswith("odd ")
    assert b"\x1b" not in run("info", "odd.las").stdout


def test_pipes():
    options = [
        "-",
        "--input-format",
        "xyz",
        "--columns",
        "_,x,y,z",
        "-k",
        1,
        "-o",
        "-",
        "--output-format",
        "npy",
    ]
    result = run("density", *options, input=b"1 0 0 0\n2 0 2 0\n")
    assert np.load(io.BytesIO(result.stdout)).tolist() == [0.5, 0.5]
    refusal("density", *options, "--json", status=2)


@pytest.mark.parametrize("scene", ["terrestrial", "airborne", "street"])
def test_simulate(scene):
    result = run("simulate", "--scene", scene, "--points", 20_000, "-o", "scan.las", "--quiet")
    assert result.stdout + result.stderr == b""
    scan = laspy.read("scan.las")
    assert len(scan) == 20_000
    assert len(np.unique(scan.classification)) >= 3


def test_usage():
    assert "density" in refusal(status=2)
    refusal("frobnicate", status=2)
    assert b"--measure" in run("density", "--help").stdout


def test_the_benchmark_runs_and_checks_its_answers(xyz):
    result = run(
        "scan.npy", "--only", "scans", "--repeats", 1, "--json", program=BUILD / "bin" / "pointcl-bench"
    )
    rows = json.loads(result.stdout)["rows"]
    assert [row["name"] for row in rows[:2]] == ["scan.npy density k=10", "scan.npy kNN k=10"]
