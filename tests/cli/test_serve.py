import codecs
import json
import signal
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import zmq
import zstandard
from program import refusal, report, run
from protocol import HELLO, RESULT, WELCOME, Peer, gaps_of, message, slice_of, slices
from serving import serving


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frame")
    run("simulate", "--scene", "street", "--frames", 1, "--points", 60_000, "-o", folder / "frame.npy")
    return folder / "frame_000000.npy"


@pytest.fixture(scope="module")
def address():
    with serving("--quiet") as (_, found):
        yield found


def test_a_client_written_from_the_docs_gets_the_boxes_of_ours(address, frame):
    assert address.startswith("127.0.0.1:")
    with Peer(address) as peer:
        peer.socket.send(message(HELLO))
        assert struct.unpack("<Qd", peer.next(WELCOME)[1])[1] == 0.2
        boxes = peer.ask(*slices(np.load(frame)))
    output = run("stream", *[frame] * 30, "--server", address, "--no-tracking", "--timeout", 60).stdout
    ours = json.loads(output.splitlines()[-1])["boxes"]
    assert len(ours) > 3
    assert [name for name, _ in boxes] == [box["class"] for box in ours]
    expected = [[*box["centre"], *box["size"], box["yaw"], box["score"]] for box in ours]
    np.testing.assert_allclose([numbers for _, numbers in boxes], expected, atol=0.03)


def packed(gaps):
    return zstandard.compress(gaps)


def solid(count, **fields):
    """Voxels that fill the corner of the grid."""
    return slice_of(packed(bytes(count)), coarse=count, **fields)


BAD = {
    "no message": [b"GET / HTTP/1.1"],
    "cut short": [slice_of(b"")[:30]],
    "version 2": [message(HELLO, version=2)],
    "cannot go this way": [message(RESULT, bytes(36))],
    "one part": [[message(HELLO), b"more"]],
    "voxels of 0.1 m": [solid(1, voxel=0.1)],
    "the voxel size": [solid(1, voxel=float("nan"))],
    "shift": [slice_of(packed(b"\0"), 1, shift=0)],
    "number of cells": [slice_of(packed(b""), 2**32 - 1)],
    "expands past the 80 bytes": [slice_of(packed(bytes(200 << 20)), 10)],
    "not one whole zstd frame": [slice_of(packed(b"\0") * 2, 2)],
    "fewer cells": [slice_of(packed(b"\0\0\x80"), 3)],
    "more cells": [slice_of(packed(b"\0\0"), 1)],
    "over 8 bytes": [slice_of(packed(b"\x80\0" + b"\x80" * 10), 2)],
    "outside its slice": [slice_of(packed(gaps_of(np.array([[800, 0, 0]]))[1]), 1, end=100)],
    "262144 voxels": [solid(300_000)],
    "2097152 points": [solid(1, end=8), slice_of(b"", 2**21, index=1, begin=8)],
    "does not go on": [solid(1, end=8), slice_of(packed(b""), index=1, begin=12)],
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_message_is_refused_in_the_middle_of_anothers_frame(address, cause, good):
    messages, expected = good
    with Peer(address) as honest, Peer(address) as faulty:
        honest.socket.send(messages[0])
        assert cause in faulty.ask(*BAD[cause])
        assert honest.ask(*messages[1:]) == expected
        assert faulty.ask(*messages) == expected


@pytest.fixture(scope="module")
def good(address, frame):
    messages = list(slices(np.load(frame), frame=5))
    with Peer(address) as peer:
        boxes = peer.ask(*messages)
    assert isinstance(boxes, list)
    assert len(boxes) > 3
    return messages, boxes


def test_an_oversized_message_ends_its_connection_alone(address, good):
    messages, expected = good
    with Peer(address) as honest, Peer(address) as faulty:
        honest.socket.send(messages[0])
        with faulty.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
            faulty.socket.send(bytes((8 << 20) + 1))
            assert monitor.poll(60_000)
            faulty.socket.disable_monitor()
        assert honest.ask(*messages[1:]) == expected


def test_a_flood_loses_its_old_frames_and_others_are_served(good):
    messages, expected = good
    with serving("--json", "--quiet", stderr=subprocess.STDOUT) as (server, address):
        with Peer(address) as honest, Peer(address) as flood:
            for number in range(100):
                flood.socket.send(solid(20_000, frame=number))
            assert honest.ask(*messages) == expected
            while struct.unpack_from("<Q", flood.next(RESULT)[1])[0] != 99:
                pass
        server.send_signal(signal.SIGINT)
        summary = json.loads(server.stdout.read())
        assert server.wait() == 0
    assert summary["answered"] + summary["dropped"] == 101
    assert summary["dropped"] > 0


@pytest.fixture
def keys():
    for name in ("server", "robot", "second", "stranger"):
        assert report("keys", name)["outputs"] == [f"{name}.key", f"{name}.pub"]


@pytest.mark.usefixtures("keys")
def test_only_listed_clients_with_the_servers_key_get_in(frame):
    second, robot = Path("second.pub").read_text(), Path("robot.pub").read_text().strip()
    listed = f"# the fleet\n\n{second}  {robot} by the gate"
    Path("clients.txt").write_bytes(codecs.BOM_UTF16_LE + listed.replace("\n", "\r\n").encode("utf-16-le"))
    with serving("--key", "server.key", "--allow", "clients.txt", stderr=subprocess.PIPE) as (
        server,
        address,
    ):
        stream = ("stream", frame, "--server", address)
        assert report(*stream, "--key", "robot.key", "--server-key", "server.pub")["answered"] == 1
        for options, cause in [
            (("--key", "stranger.key", "--server-key", "server.pub"), "not on its list"),
            (("--key", "robot.key", "--server-key", "stranger.pub"), "another key"),
            ((), "may need keys"),
        ]:
            assert cause in refusal(*stream, "--wait", 1, *options)
        server.terminate()
        assert Path("stranger.pub").read_text().split()[2] in server.stderr.read()


@pytest.mark.usefixtures("keys")
def test_keys_are_private_and_never_replaced_or_mixed_up():
    secret = Path("robot.key").read_bytes()
    assert Path("robot.key").stat().st_mode & 0o77 == 0
    assert "robot.key" in refusal("keys", "robot")
    assert Path("robot.key").read_bytes() == secret

    serve = ("serve", "street", "--port", 0)
    assert "allowed clients" in refusal(*serve, "--host", "0.0.0.0", status=2)
    assert "allowed clients" in refusal(*serve, "--host", "::", "--key", "server.key", status=2)
    assert "give the .key file" in refusal(*serve, "--key", "server.pub", "--allow", "robot.pub")
    assert "give the .pub file" in refusal(*serve, "--key", "server.key", "--allow", "robot.key")
    Path("list").write_text(Path("robot.pub").read_text() + Path("second.pub").read_text()[:-5])
    assert "list: line 2: the key is damaged" in refusal(*serve, "--key", "server.key", "--allow", "list")
    Path("list").write_text("# nobody\n")
    assert "holds no key" in refusal(*serve, "--key", "server.key", "--allow", "list")
