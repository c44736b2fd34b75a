import io
import json
import shutil
import signal
import subprocess
from pathlib import Path

import laspy
import numpy as np
import pyproj
import pytest
from program import DATA, PROGRAM, needs_data, refusal, report, run
from serving import serving

BASELINE = ("--no-roi", "--no-slicing", "--no-tracking", "--no-adaptive")


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    run("simulate", "--scene", "street", "--frames", 12, "--seed", 4242, "-o", folder / "frame.npy")
    return folder


@pytest.fixture(scope="module")
def server():
    with serving("--quiet") as (_, address):
        yield ("--server", address, "--timeout", 60)


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


class Piped:
    """A client that is given one frame at a time."""

    def __init__(self, *options):
        command = [str(word) for word in (PROGRAM, "stream", "-", *options)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def push(self, xyz):
        self.process.stdin.write(npy(xyz))
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def push_until(self, xyz, condition):
        for _ in range(20_000):
            if condition(line := self.push(xyz)):
                return line
        raise AssertionError(line)

    def boxes_of(self, xyz):
        return self.push_until(xyz, lambda line: not line["stale"])["boxes"]


def npy(xyz):
    stream = io.BytesIO()
    np.save(stream, xyz)
    return stream.getvalue()


def centres(boxes):
    return np.array([box["centre"] for box in boxes])


def assert_beats_the_baseline(frames, server):
    measured = ("stream", frames, *server, "--truth", "street", "--rate", 4)
    baseline, full = report(*measured, *BASELINE), report(*measured, "-o", "lines.jsonl")
    assert full["bytes"] / full["sent"] < 0.6 * baseline["bytes"] / baseline["sent"]
    assert full["mean_iou"] > 1.2 * baseline["mean_iou"]
    assert full["misplaced"] < baseline["misplaced"]
    assert min(full["answer_iou"], baseline["answer_iou"]) > 0.8
    lines = lines_of(Path("lines.jsonl").read_text())
    assert [line["frame"] for line in lines] == list(range(full["frames"]))
    assert sum(line["bytes"] for line in lines) == full["bytes"]


def test_the_techniques_beat_the_baseline_on_a_drive(drive, server):
    assert_beats_the_baseline(drive, server)


@needs_data
def test_the_techniques_beat_the_baseline_on_real_frames(server):
    assert_beats_the_baseline(DATA / "sequence", server)


def test_boxes_are_around_the_points_that_infer_labels(drive, server):
    xyz = np.load(drive / "frame_000000.npy")
    model = Path(__file__).parents[2] / "models" / "street.safetensors"
    labels = json.loads(run("infer", model, drive / "frame_000000.npy", "-o", "labels.npy", "--json").stdout)
    assert labels["points"] == len(xyz)
    labels = np.load("labels.npy")
    with Piped(*server) as client:
        boxes = client.boxes_of(xyz)
    for name, code in [("car", 65), ("person", 66)]:
        own = xyz[labels == code]
        inside = np.zeros(len(own), bool)
        for box in (box for box in boxes if box["class"] == name):
            offsets = own - box["centre"]
            flat = (offsets[:, 0] + 1j * offsets[:, 1]) * np.exp(-1j * box["yaw"])
            local = np.abs([flat.real, flat.imag, offsets[:, 2]]).T
            held = (local <= np.array(box["size"]) / 2 + 0.02).all(axis=1)
            assert held.sum() >= 10
            inside |= held
        assert inside.mean() > 0.8


def test_any_array_on_standard_input_gives_the_same_boxes(drive, server):
    xyz = np.load(drive / "frame_000000.npy").astype(np.float32).astype(float)
    shift = np.array([512_000, 5_120_000, 256])
    wide = np.asfortranarray(np.vstack([np.c_[xyz, xyz], np.full((50, 6), np.nan)]).astype(">f4"))
    found = []
    for frame, options in [(xyz, ()), (wide, ()), (xyz + shift, ()), (xyz * 1000, ("--unit", "mm"))]:
        with Piped(*server, *options) as client:
            found.append(centres(client.boxes_of(frame)))
    for other in (found[1], found[2] - shift, found[3]):
        np.testing.assert_allclose(other, found[0], atol=0.03)


def test_a_client_outlives_a_server_that_is_killed_or_hangs(drive):
    xyz = np.load(drive / "frame_000000.npy")
    with serving("--quiet") as (first, address), Piped("--server", address) as client:
        boxes = client.boxes_of(xyz)
        first.kill()
        first.wait()
        client.push_until(xyz, lambda line: line["stale"])
        alone = client.push(xyz + [1, 0.5, 0])
        assert alone["stale"]
        np.testing.assert_allclose(centres(alone["boxes"]), centres(boxes) + [1, 0.5, 0], atol=0.05)

        with serving("--quiet", port=address.split(":")[1]) as (second, _):
            assert client.boxes_of(xyz)
            second.send_signal(signal.SIGSTOP)
            client.push_until(xyz, lambda line: line["stale"])
            second.send_signal(signal.SIGCONT)
            assert client.boxes_of(xyz)
        messages = client.process.communicate()[1].decode()
        assert client.process.returncode == 0
    for part in ("the connection has closed", "is back", "it is silent"):
        assert part in messages


@pytest.mark.parametrize(
    "names",
    [
        ["scan 2.NPY", "scan 9.npy", "scan 10.npy", "scan 011.npy"],
        ["1700000009.95.npy", "1700000010.05.npy", "1700000010.1.npy", "1700000010.15.npy"],
    ],
)
def test_a_folder_goes_by_its_numbers_and_past_a_damaged_file(server, names):
    Path("frames").mkdir()
    for name in [*names, ".hidden.npy"]:
        Path("frames", name).write_bytes(npy(np.ones((5, 3)))[: 140 if name == names[1] else None])
    Path("frames/poses.txt").write_text("1 2 3\n")
    result = run("stream", "frames", *server, "--rate", 100, status=1)
    assert [line["file"] for line in lines_of(result.stdout)] == [names[0], *names[2:]]
    assert f"{names[1]}: the file is cut short" in result.stderr.decode()
    assert ".txt files are passed over" in result.stderr.decode()


def test_ctrl_c_keeps_the_lines_so_far(drive, server):
    shutil.copy(drive / "frame_000000.npy", "a.npy")
    command = [
        str(word) for word in (PROGRAM, "stream", *["a.npy"] * 5000, *server, "-o", "-", "-o", "a.jsonl")
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        first = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert first + process.stdout.read() == Path("a.jsonl").read_bytes()
    assert process.returncode == 0


def test_ctrl_c_keeps_the_lines_while_the_pipe_is_silent(server):
    with Piped(*server, "-o", "-", "-o", "a.jsonl") as client:
        line = client.push(np.ones((5, 3)))
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait() == 0
    assert lines_of(Path("a.jsonl").read_text()) == [line]


@pytest.mark.parametrize("end", ["hangup", "closed pipe"])
def test_a_recording_outlives_its_terminal_and_its_reader(server, end):
    np.save("a.npy", np.ones((5, 3)))
    command = [str(word) for word in (PROGRAM, "stream", *["a.npy"] * 5000, *server, "-o-", "-o", "a.jsonl")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    ) as process:
        first = process.stdout.readline()
        process.send_signal(signal.SIGHUP) if end == "hangup" else process.stdout.close()
        assert process.wait() == (end == "closed pipe")
    assert Path("a.jsonl").read_bytes().startswith(first)


def test_a_frame_too_large_to_send_ends_nothing(drive, server):
    np.save("huge.npy", np.random.default_rng(1).uniform(-300, 300, (2_000_000, 3)))
    frames = ("huge.npy", drive / "frame_000000.npy")
    result = run("stream", *frames, *server, *BASELINE, "--fine-step", 0.004, "-o", "a.jsonl")
    assert "send more slices" in result.stderr.decode()
    assert len(lines_of(Path("a.jsonl").read_text())) == 2


def test_each_file_has_its_own_unit(drive, server):
    xyz = np.load(drive / "frame_000000.npy")
    for name, code, metres in [("feet.las", 2222, 0.3048), ("metres.las", 32612, 1)]:
        las = laspy.create(point_format=6)
        las.header.scales = [0.001] * 3
        las.header.add_crs(pyproj.CRS.from_epsg(code))
        las.x, las.y, las.z = xyz.T / metres
        las.write(name)
    options = (*server, "--no-roi", "--no-adaptive")
    feet, metres = lines_of(run("stream", "feet.las", "metres.las", *options).stdout)
    assert metres["bytes"] == pytest.approx(feet["bytes"], rel=0.01)


def test_missed_pulses_stored_as_zeros_do_not_hide_a_georeferenced_frame(drive, server):
    xyz = np.load(drive / "frame_000000.npy") + [512_000, 5_120_000, 256]
    np.save("clean.npy", xyz)
    np.save("zeros.npy", np.vstack([xyz, 0 * xyz, 0 * xyz]))
    clean, zeros = (report("stream", name, *server) for name in ("clean.npy", "zeros.npy"))
    assert zeros["bytes"] == clean["bytes"]
    assert clean["warnings"] == []
    assert "left out" in zeros["warnings"][0]


def test_what_cannot_be_streamed_is_named(drive, server):
    Path("empty").mkdir()
    assert "holds no point files" in refusal("stream", "empty", *server)
    assert "missing: no such file" in refusal("stream", "missing", *server)
    assert "out.laz" in refusal("stream", drive, *server, "-o", "out.laz", status=2)
    assert "two results" in refusal("stream", drive, *server, "-o", "a.jsonl", "-o", "./a.jsonl", status=2)
    Path("link.jsonl").symlink_to(drive / "frame_000003.npy")
    assert "would be lost" in refusal("stream", drive, *server, "-o", "link.jsonl", status=2)
    for option in ("--rate", "--wait"):
        assert "not a number" in refusal("stream", drive, *server, option, "nan", status=2)
    assert "no address" in refusal("stream", drive, "--server", "a b", status=2)
    assert "needs files" in refusal("stream", "-", *server, "--truth", "street", input=b"", status=2)
    assert "not a .npy file" in refusal("stream", "-", *server, input=bytes(64))
    assert "[7]" in refusal("stream", "-", *server, input=npy(np.ones(7)))
    huge = npy(np.ones((1, 3))).replace(b"(1, 3), }       ", b"(99999999, 3), }")
    assert "limit of 2097152 points" in refusal("stream", "-", *server, input=huge)
