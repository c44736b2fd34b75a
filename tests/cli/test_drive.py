"""`pointcl simulate --frames`. tests/survey/drive_test.cpp checks what a drive shows."""

from pathlib import Path

import laspy
import numpy as np
import pytest
from program import refusal, report, run

DRIVE = ("simulate", "--scene", "street", "--frames")


def test_it_writes_a_numbered_file_for_each_frame():
    found = report(*DRIVE, 2, "-o", "new/drive/frame.laz")
    paths = sorted(Path("new/drive").iterdir())
    assert [path.name for path in paths] == ["frame_000000.laz", "frame_000001.laz"]
    frames = [laspy.read(path) for path in paths]
    assert (found["outputs"], found["points"]) == (list(map(str, paths)), sum(map(len, frames)))
    for number, frame in enumerate(frames):
        assert len(frame) == pytest.approx(120_000, rel=0.15)
        assert set(frame.gps_time) == {number / 10}
        assert ((frame.instance > 0) == np.isin(frame.classification, (65, 66))).all()
        assert {65, 66} <= set(frame.classification)


def test_its_options_reach_the_drive():
    def second_frame(*options):
        run(*DRIVE, 2, "--points", 5000, "-o", "f.npy", *options)
        return np.load("f_000001.npy")

    usual = second_frame()
    assert len(usual) == pytest.approx(5000, rel=0.15)
    assert np.array_equal(second_frame(), usual)
    assert np.abs(second_frame("--range-noise", 0) - usual).max() == pytest.approx(0.05, abs=0.015)
    for option in ("--seed", "--rate"):
        assert not np.array_equal(second_frame(option, 2), usual)


def test_refusals():
    for arguments, reason in [
        (("simulate", "--frames", 2, "-o", "d/f.laz"), "--scene street"),
        (("simulate", "--scene", "street", "--rate", 5, "-o", "d/f.laz"), "--frames"),
        ((*DRIVE, 0, "-o", "d/f.laz"), "--frames"),
        ((*DRIVE, 2, "--rate", 0, "-o", "d/f.laz"), "rate is 0"),
        ((*DRIVE, 2, "-o", "-"), "a file for each frame"),
        ((*DRIVE, 2, "-o", "d/"), "a file for each frame"),
    ]:
        assert reason in refusal(*arguments, status=2)
    assert not Path("d").exists()
