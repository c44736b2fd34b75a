"""A second client, written from docs/protocol.md alone."""

import struct

import numpy as np
import zmq
import zstandard

REFUSAL, HELLO, SLICE, WELCOME, RECEIPT, RESULT = range(6)
PATIENCE_MS = 60_000
CORNER = -2048


def message(kind, body=b"", version=1):
    return b"PCLO" + struct.pack("<HH", version, kind) + body


def gaps_of(cells):
    codes = np.zeros(len(cells), np.int64)
    for bit in range(18):
        for axis in range(3):
            codes |= (cells[:, axis] >> bit & 1) << (3 * bit + axis)
    heads, tails = bytearray(), bytearray()
    for gap in (np.diff(np.unique(codes), prepend=-1) - 1).tolist():
        target = heads
        while gap > 127:
            target.append(gap & 127 | 128)
            gap, target = gap >> 7, tails
        target.append(gap)
    return len(heads), bytes(heads + tails)


def slice_of(payload, fine=0, coarse=0, frame=0, voxel=0.2, index=0, begin=0, end=4096, shift=13):
    head = struct.pack("<Qd3q3HIBIB", frame, voxel, *[CORNER] * 3, index, begin, end, coarse, 16, fine, shift)
    return message(SLICE, head + payload)


def slices(xyz, frame=0, ends=(2000, 2100, 4096)):
    """All at a step of 2.5 cm."""
    cells = np.floor(xyz[:, :3].astype(float) * 40).astype(np.int64) - 8 * CORNER
    for index, (begin, end) in enumerate(zip((0, *ends), ends, strict=False)):
        count, gaps = gaps_of(cells[(cells[:, 0] >= 8 * begin) & (cells[:, 0] < 8 * end)])
        yield slice_of(zstandard.compress(gaps), count, frame=frame, index=index, begin=begin, end=end)


def boxes_of(result):
    _, count, regions = struct.unpack_from("<QHH", result)
    at, boxes = 36, []
    for _ in range(count):
        *numbers, length = struct.unpack_from("<8dB", result, at)
        boxes.append((result[at + 65 : at + 65 + length].decode(), numbers))
        at += 65 + length
    assert len(result) == at + 24 * regions
    return boxes


class Peer:
    def __init__(self, address):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.rcvtimeo = PATIENCE_MS
        self.socket.connect(f"tcp://{address}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def next(self, *kinds):
        """The type and the body of the next reply of these types."""
        while True:
            reply = self.socket.recv()
            assert reply[:6] == b"PCLO\1\0"
            if reply[6] in kinds:
                return reply[6], reply[8:]

    def ask(self, *messages):
        """The boxes, or the reason for a refusal."""
        for one in messages:
            self.socket.send_multipart(one if isinstance(one, list) else [one])
        kind, body = self.next(RESULT, REFUSAL)
        return boxes_of(body) if kind == RESULT else body[8:].decode()
