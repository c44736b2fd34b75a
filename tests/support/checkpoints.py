"""Writes and reads safetensors files, and makes the weights of the sample data's seeded networks."""

import json
import struct
import zlib
from pathlib import Path

import numpy as np

# NumPy has no bfloat16, so uint16 holds its bits.
TYPES = {"BF16": "<u2", "F16": "<f2", "F32": "<f4", "F64": "<f8", "I64": "<i8"}


def save_safetensors(path, tensors, **settings):
    """The settings, if any, become pointcl's metadata."""
    header = {"__metadata__": {"pointcl": json.dumps({"version": 1} | settings)}} if settings else {}
    end = 0
    for name, values in tensors.items():
        (dtype,) = (key for key, code in TYPES.items() if values.dtype == code)
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": [end, end + values.nbytes]}
        end += values.nbytes
    text = json.dumps(header).encode()
    data = b"".join(values.tobytes() for values in tensors.values())
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def load_safetensors(path):
    content = Path(path).read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    header.pop("__metadata__", None)
    data = memoryview(content)[start:]
    return {
        name: np.frombuffer(data[slice(*entry["data_offsets"])], TYPES[entry["dtype"]]).reshape(
            entry["shape"]
        )
        for name, entry in header.items()
    }


def seeded_tensor(name, shape):
    """Drawn from the name alone. The stored outputs of the seeded networks depend on every detail here."""
    generator = np.random.RandomState(zlib.crc32(name.encode()))
    match name.rpartition(".")[2], len(shape):
        case "num_batches_tracked", _:
            return np.zeros(shape, "<i8")
        case "running_var", _:
            drawn = generator.uniform(0.5, 1.5, shape)
        case "weight", 1:
            drawn = generator.uniform(0.5, 1.5, shape)
            drawn[generator.random_sample(shape) >= 0.9] *= -1
        case "weight", _:
            drawn = generator.normal(scale=np.sqrt(2 / shape[1]), size=shape)
        case _:
            drawn = generator.normal(scale=0.1, size=shape)
    return drawn.astype("<f4")


SEEDED_NETWORKS = [
    "pointnet2_cls_ssg",
    "pointnet2_cls_msg",
    "pointnet2_part_msg",
    "pointnet2_sem",
    "dgcnn_cls",
    "dgcnn_part",
]


def seeded_tensors(layout_file):
    """For one of the files models/seeded/NAME.json."""
    layout = json.loads(Path(layout_file).read_text())
    return {name: seeded_tensor(entry.get("same_as", name), entry["shape"]) for name, entry in layout.items()}
