"""Reads the scene in a page, as docs/viewer.md describes it."""

import base64
import json
import re
import zlib
from pathlib import Path

import numpy as np


def column_values(column, count):
    words = np.zeros(count, np.uint64)
    for place, plane in enumerate(column["planes"]):
        values = np.frombuffer(zlib.decompress(base64.b64decode(plane)), np.uint8)
        words |= values.astype(np.uint64) << np.uint64(8 * place)
    if column["coding"] == "float32":
        return words.astype(np.uint32).view(np.float32)
    if column["coding"] == "float64":
        return words.view(np.float64)
    words = words.astype(np.int64)
    return column["offset"] + np.cumsum((words >> 1) ^ -(words & 1)) * column["step"]


def decoded(scene):
    """Adds `xyz`, and `values` by field name. A replay's frames get their own `xyz`."""
    scene["xyz"] = np.column_stack([column_values(axis, scene["shown"]) for axis in scene["axes"]])
    scene["values"] = {f["name"]: column_values(f["column"], scene["shown"]) for f in scene["fields"]}
    first = 0
    for frame in scene["replay"]["frames"] if scene["replay"] else []:
        frame["xyz"] = scene["xyz"][first : first + frame["shown"]]
        first += frame["shown"]
    return scene


def scene_of(page):
    text = Path(page).read_text(encoding="utf-8")
    return decoded(json.loads(re.search(r'id="scene">([^<]*)</script>', text)[1]))
