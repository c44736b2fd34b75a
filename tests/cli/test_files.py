import io
import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import laspy
import numpy as np
import pytest
from las_samples import random_las
from program import BUILD, PROGRAM, refusal, report, run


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


def test_text_and_arrays_pass_through_pipes_with_their_fields(xyz):
    table = np.column_stack([xyz, np.arange(len(xyz)) / 7])
    for order in "CF":
        array = io.BytesIO()
        np.save(array, np.asarray(table, order=order))
        text = run("convert", "-", "-", input=array.getvalue()).stdout
        assert np.array_equal(np.loadtxt(io.BytesIO(text)), table)
    back = run("convert", "-", "-", "--output-format", "npy", input=text)
    assert np.array_equal(np.load(io.BytesIO(back.stdout)), xyz)
    assert b"column4" in back.stderr


@pytest.mark.parametrize("extension", ["las", "laz", "ply", "pcd", "csv"])
def test_every_field_of_a_las_file_survives(extension):
    before = random_las(point_format=8)
    before.write("in.las")
    run("convert", "in.las", f"there.{extension}")
    run("convert", f"there.{extension}", "back.las")
    after = laspy.read("back.las")
    assert np.abs(after.xyz - before.xyz).max() < 1e-6
    for name in list(before.point_format.dimension_names)[3:]:
        assert np.array_equal(after[name], before[name]), name


def test_a_leica_scan_keeps_its_fields_in_laz():
    pose = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n500000 5000000 0 1\n"
    Path("a.ptx").write_text(f"1\n3\n{pose}1 2 3 0.25 1 2 3\n0 0 0 0.5 0 0 0\n4 5 6 0.75 4 5 6\n")
    run("convert", "a.ptx", "a.laz")
    scan = laspy.read("a.laz")
    assert scan.xyz.tolist() == [[500_001, 5_000_002, 3], [500_004, 5_000_005, 6]]
    assert scan.blue.tolist() == [3 * 256, 6 * 256]
    assert [scan[name].tolist() for name in scan.point_format.extra_dimension_names] == [
        [0.25, 0.75],
        [0, 2],
        [0, 0],
        [1, 1],
    ]


@pytest.mark.parametrize("extension", ["las", "laz", "ply", "pcd", "csv", "npy"])
def test_the_input_can_be_the_output_and_outlives_a_failed_write(xyz, extension):
    path = Path(f"scan.{extension}")
    run("convert", "scan.npy", path)
    content, names = path.read_bytes(), set(os.listdir())

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(content) // 2,) * 2)

    assert "too large" in refusal("convert", path, path, preexec_fn=limit_file_size)
    assert (path.read_bytes(), set(os.listdir())) == (content, names)
    run("convert", path, path)
    run("convert", path, "back.npy")
    assert np.abs(np.load("back.npy") - xyz).max() <= 0.0005


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_ended_leaves_the_old_output(ending):
    Path("out.ply").write_text("old")
    with subprocess.Popen([PROGRAM, "convert", "-", "out.ply"], stdin=subprocess.PIPE) as process:
        process.stdin.write(b"1.5 2.5 3.5\n" * 1_000_000)  # returns once most of it has been read
        process.stdin.flush()
        process.send_signal(ending)
    assert process.returncode != 0
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.ply": "old"}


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


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_stalled_pipe_does_not_hold_up_a_stop(ending):
    with subprocess.Popen([PROGRAM, "convert", "-", "out.las"], stdin=subprocess.PIPE) as process:
        process.stdin.write(b"1.5 2.5 3.5\n" * 20_000)
        process.stdin.flush()
        process.send_signal(ending)
        assert process.wait(timeout=60) == 128 + ending
    assert os.listdir() == []


@pytest.mark.parametrize("numbers", [(1, 2, 3), (101, 7, 102), (1, 2, 2)])
def test_point_numbers_in_any_order_are_not_taken_for_x(numbers):
    Path("in.csv").write_text("".join(f"{number},5000000.5,500000.25,10.5\n" for number in numbers))
    assert "may be a point number" in refusal("info", "in.csv")


def test_degrees_that_las_cannot_mark_get_a_warning():
    Path("in.csv").write_text("lon,lat,height\n8.5,47.25,400\n")
    assert b"CRS" in run("convert", "in.csv", "out.las").stderr
