"""The manual's Python, on small stand-ins for the data that it names."""

import shutil

import numpy as np
import pointcl
import pytest
import torch
from checkpoints import save_safetensors
from manual import PAGES, blocks
from program import run
from small_models import Probe

# The cluster of dask.md is not here; tests/python_dask makes the same calls.
RUNNABLE = [page for page in PAGES if blocks(page, "python") and page.name != "dask.md"]


def save_checkpoint():
    """The tensors that sparse-models.md describes, as spconv lays them out."""
    filters = {"conv1": (4, 1), "conv2": (4, 4), "down": (5, 4), "up": (4, 5)}
    tensors = {f"{name}.weight": np.ones((out, 3, 3, 3, into)) for name, (out, into) in filters.items()}
    for norm in ("bn1", "bn2"):
        tensors |= {f"{norm}.{key}": np.ones(4) for key in ("weight", "bias", "running_mean", "running_var")}
    save_safetensors("weights.safetensors", tensors | {"head.weight": np.ones((2, 8))})


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_python_of_a_page_runs(page):
    run("simulate", "--scene", "airborne", "--points", 3000, "-o", "scan.laz")
    shutil.copy(Probe().path, "model.safetensors")
    save_checkpoint()
    xyz = np.random.default_rng(0).random((2100, 3))
    colours = {name: np.zeros(len(xyz), np.uint8) for name in ("red", "green", "blue")}
    pointcl.write("room.ply", pointcl.Cloud(xyz, colours | {"label": (xyz[:, 2] > 0.5).astype(np.uint8)}))
    names = {"torch": torch, "xyz": xyz, "queries": xyz[:9], "tiles": ["scan.laz"], "scans": ["room.ply"]}
    for code in blocks(page, "python"):
        exec(code.replace("epochs=20", "epochs=1").replace("2048", "256"), names)
    assert pointcl.Model("model.safetensors").classes
