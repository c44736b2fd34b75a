"""A memory limit holds, and a run that is stopped or starved spoils nothing."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import laspy
import numpy as np
import pytest
from program import PROGRAM, assert_density, peak_mebibytes, refusal, report, run

both_ways = pytest.mark.parametrize("way", [[], ["--tile-points", 20_000]], ids=["whole", "tiled"])


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    for name, points in [("small.laz", 5000), ("large.laz", 1_500_000)]:
        run("simulate", "--scene", "airborne", "--points", points, "-o", folder / name)
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "density IN -o out.laz",
        "normals IN -o out.ply",
        "knn IN --indices out.npy",
        "distance IN --to IN -o out.npy",
        "thin IN --voxel-size 0.1 -o out.las",
        "convert IN out.laz",
    ],
)
def test_the_memory_limit_holds(scans, command):
    def peak(scan, *options):
        return peak_mebibytes(*(scans / scan if word == "IN" else word for word in command.split()), *options)

    peak("large.laz")  # compiles
    driver = peak("small.laz")
    picture = ["-o", "map.png"] if command.startswith("density") else []
    assert peak("large.laz", *picture, "--memory-limit", "48M") - driver < 48 < peak("large.laz") - driver


def test_too_low_a_limit_names_the_least(xyz):
    assert "at least 16 MiB" in refusal("density", "scan.npy", "--memory-limit", "2M")
    assert "picture" in refusal("density", "scan.npy", "--memory-limit", "20M", "-o", "map.png")


@both_ways
def test_standard_input_keeps_its_fields(way):
    rows = np.random.default_rng(1).random((60_000, 5)).round(6)
    np.savetxt("in.csv", rows, fmt="%.6f", delimiter=",", header="x,y,z,a,b", comments="")
    limit = ["--memory-limit", "16M"] if way else []
    piped = run("density", "-", "-o", "-", *way, *limit, input=Path("in.csv").read_bytes()).stdout
    found = np.loadtxt(piped.decode().splitlines())
    assert np.array_equal(found[:, :5], rows)
    assert_density(found[:, 5], rows[:, :3])


@both_ways
def test_the_output_may_be_the_input(way):
    run("simulate", "--points", 100_000, "-o", "scan.las")
    before = Path("scan.las").read_bytes()

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    run("density", "scan.las", *way)  # the driver writes files when it compiles
    assert "too large" in refusal("density", "scan.las", "-o", "scan.las", *way, preexec_fn=fill_the_disk)
    assert Path("scan.las").read_bytes() == before and os.listdir() == ["scan.las"]
    report("density", "scan.las", "-o", "scan.las", *way)
    scan = laspy.read("scan.las")
    assert_density(scan["density"], scan.xyz)


def test_a_missing_temporary_folder_is_named(xyz):
    assert "nowhere" in refusal("density", "scan.npy", "--tile-points", 1000, "--temp-dir", "nowhere")
    assert "elsewhere" in refusal("density", "scan.npy", "--tile-points", 1000, env={"TMPDIR": "elsewhere"})


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stop_in_tiles_leaves_the_old_file_and_nothing_else(scans, stop, status):
    Path("out.laz").write_text("old")
    options = ["--method", "brute", "--tile-points", "900000", "--temp-dir", ".", "-o", "out.laz"]
    with subprocess.Popen(
        [PROGRAM, "density", scans / "large.laz", *options], stderr=subprocess.PIPE
    ) as process:
        assert any(b"tiles [" in line for line in process.stderr)
        process.send_signal(stop)
        assert process.wait() == status
    assert Path("out.laz").read_text() == "old" and os.listdir() == ["out.laz"]


def test_sizes_as_people_type_them(xyz):
    for size in ("1.5M", "1536 KiB", "1572864", "1.5mb"):
        assert "has 1572864 bytes" in refusal("density", "scan.npy", "--memory-limit", size)
    for size in ("-1", "0", "lots", "2X", "1e30G"):
        refusal("density", "scan.npy", "--memory-limit", size, status=2)
