"""The page that `pointcl stream` writes."""

import json
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, refusal, run
from scene import scene_of
from scipy.spatial import KDTree
from serving import serving


@pytest.fixture(scope="module")
def server():
    with serving() as (_, address):
        yield address


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    run("simulate", "--scene", "street", "--frames", 3, "-o", folder / "frame.npy")
    return sorted(folder.glob("*.npy"))


def replay(server, files, *options):
    run("stream", *files, "--server", server, "-o", "page.html", "--unit", "m", "--rate", 100, *options)
    return scene_of("page.html")["replay"]["frames"]


def near_boxes(xyz, boxes):
    near = np.zeros(len(xyz), bool)
    for _, _, x, y, z, *size, yaw in boxes:
        axes = [[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]]
        near |= (np.abs((xyz - (x, y, z)) @ axes) <= np.array(size) / 2 + 0.45).all(axis=1)
    return near


def test_frames_are_thinned_evenly_and_least_near_boxes(server, drive):
    frames = replay(server, drive, "--truth", "street", "--max-points", 45_000)
    assert 36_000 <= sum(frame["shown"] for frame in frames) <= 45_000
    for frame, file in zip(frames, drive, strict=True):
        raw = np.load(file)[:, :3]
        assert KDTree(raw).query(frame["xyz"], p=np.inf)[0].max() < 0.0051
        gaps = KDTree(frame["xyz"]).query(raw)[0]
        near = near_boxes(raw, frame["truth"])
        assert near.sum() > 1000
        assert np.median(gaps[near]) < 0.5 * np.median(gaps[~near])
        assert np.quantile(gaps[np.linalg.norm(raw, axis=1) > 30], 0.95) < 1


def test_awkward_frames_keep_their_coordinates(server):
    site = np.random.default_rng(1).uniform(-40, 40, (500, 3)) + (32_500_000, 5_900_000, 100)
    strays = np.vstack([np.zeros((600, 3)), [[np.nan, 0, 0], [1e30, np.inf, 0]], site[:1] + 5000])
    arrays = [site, np.zeros((0, 3)), np.vstack([strays, site]), np.full((5, 3), np.nan), site[::-1]]
    for i, array in enumerate(arrays):
        np.save(f"{i}.npy", array)
    frames = replay(server, ["."])
    expected = [site, site[:0], arrays[2][-501:], site[:0], site[::-1]]
    for frame, xyz in zip(frames, expected, strict=True):
        np.testing.assert_allclose(frame["xyz"], xyz, rtol=0, atol=0.0051)


def test_a_dead_server_and_ctrl_c_leave_a_whole_page_that_agrees_with_the_lines(drive):
    with serving() as (server, address):
        command = [PROGRAM, "stream", *drive * 300, "--server", address, "-o", "page.html", "-o", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as client:
            lines = []

            def read_until(wanted):
                while not (lines and wanted(lines[-1])):
                    lines.append(json.loads(client.stdout.readline()))

            try:
                read_until(lambda line: line["boxes"] and not line["stale"])
                server.kill()
                read_until(lambda line: line["stale"])
            finally:
                client.send_signal(signal.SIGINT)
            lines += map(json.loads, client.stdout)

    latency = None
    for frame, line in zip(scene_of("page.html")["replay"]["frames"], lines, strict=True):
        for name in ("frame", "file", "time", "stale", "source_frame", "bytes"):
            assert frame[name] == line[name]
        latency = line["latency_ms"] / 1000 if line["latency_ms"] else latency
        assert frame["latency"] == pytest.approx(latency, abs=1e-4)
        for packed, box in zip(frame["boxes"], line["boxes"], strict=True):
            expected = [box["class"], box["score"], *box["centre"], *box["size"], box["yaw"]]
            assert packed == pytest.approx(expected, abs=1e-3)


def test_a_page_that_cannot_be_written_is_refused_before_the_first_frame(server, drive):
    stream = ["stream", *drive, "--server", server, "-o", "lines.jsonl", "-o"]
    assert "page.html" in refusal(*stream, "no/page.html")
    assert "not 99" in refusal(*stream, "page.html", "--max-points", 99, status=2)
    assert list(Path().iterdir()) == []
