import argparse
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pointcl
import pytest
import torch
from checkpoints import load_safetensors
from pointcl.torch.__main__ import main
from program import DATA, needs_data
from small_models import small_pointnet2

SETTINGS = {"levels": [{"centres": 32, "radius": 0.4, "k": 16}]}


@pytest.fixture
def weights():
    Path("settings.json").write_text(json.dumps(SETTINGS), encoding="utf-16")
    return {name: torch.tensor(values) for name, values in load_safetensors(small_pointnet2()).items()}


def convert(*options, status=0):
    assert main(["convert", "in.pth", "out.safetensors", "--settings", "settings.json", *options]) == status


def assert_runs_as_the_original():
    points = np.random.default_rng(1).random((200, 9))
    found, wanted = (pointcl.Network(pointcl.Model(f"{n}.safetensors"))(points) for n in ("out", "pointnet2"))
    assert np.array_equal(found, wanted)


def as_training_saves(weights):
    optimiser = torch.optim.Adam([torch.nn.Parameter(torch.ones(2))]).state_dict()
    return {
        "epoch": 3,
        "class_avg_iou": np.float64(0.53),
        "history": np.arange(4.0),
        "arguments": argparse.Namespace(rate=0.1),
        "model_state_dict": weights,
        "optimizer_state_dict": optimiser,
    }


WRAPPERS = [
    dict,
    as_training_saves,
    lambda weights: {"model": {"state_dict": weights}, "ema": {"state_dict": {"w": torch.ones(1)}}},
    lambda weights: {"state_dict": {f"module.{name}": tensor for name, tensor in weights.items()}},
    lambda weights: {
        "generator": {name: torch.nn.Parameter(tensor.double()) for name, tensor in weights.items()}
    },
]


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize("as_zip", [True, False])
def test_weights_are_found_in_their_wrappers(weights, wrap, as_zip):
    torch.save(wrap(weights), "in.pth", _use_new_zipfile_serialization=as_zip)
    convert()
    assert_runs_as_the_original()


def test_a_scalar_of_the_older_numpy_is_passed_over(weights):
    torch.save(as_training_saves(weights), "in.pth", _use_new_zipfile_serialization=False)
    Path("in.pth").write_bytes(Path("in.pth").read_bytes().replace(b"numpy._core", b"numpy.core"))
    assert b"numpy.core.multiarray\nscalar" in Path("in.pth").read_bytes()
    convert()
    assert_runs_as_the_original()


def test_several_sets_of_weights_need_a_key(weights, capsys):
    torch.save({"student": weights, "teacher": {"w": torch.ones(1)}}, "in.pth")
    convert(status=1)
    assert "['student', 'teacher']" in capsys.readouterr().err
    convert("--key", "student")
    assert_runs_as_the_original()


def test_no_scan_is_replaced_by_a_model(weights):
    torch.save(weights, "in.pth")
    Path("scan.ply").write_text("kept")
    assert main(["convert", "in.pth", "scan.ply", "--settings", "settings.json"]) == 2
    assert Path("scan.ply").read_text() == "kept"


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("it ran",)


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda w: torch.save({"model": w, "note": MakesAFolder()}, "in.pth"), "mkdir"),
        (lambda w: Path("in.pth").write_bytes(pickle.dumps(MakesAFolder(), 2)), "mkdir"),
        (lambda w: torch.save(torch.nn.Linear(2, 2), "in.pth"), "state_dict()"),
        (lambda w: torch.save([1, 2], "in.pth"), "no dictionary of tensors"),
        (lambda w: torch.save({"w": torch.ones(1)}, "in.pth"), "no known network"),
        (lambda w: torch.save({"w": torch.ones(1).expand(10**12)}, "in.pth"), "far larger"),
        (lambda w: (torch.save(w, "in.pth"), os.truncate("in.pth", 900)), "damaged"),
        (lambda w: Path("in.pth").touch(), "damaged"),
        (lambda w: None, "cannot read"),
    ],
)
def test_a_refusal_names_the_cause_runs_nothing_and_keeps_the_old_output(weights, capsys, save, cause):
    save(weights)
    Path("out.safetensors").write_text("old")
    convert(status=1)
    message = capsys.readouterr().err
    assert "in.pth" in message and cause in message
    assert not Path("it ran").exists() and Path("out.safetensors").read_text() == "old"


def test_the_checkpoint_is_not_replaced(weights, capsys):
    torch.save(weights, "in.pth")
    assert main(["convert", "in.pth", "./in.pth"]) == 2
    assert "is the checkpoint" in capsys.readouterr().err
    assert torch.load("in.pth").keys() == weights.keys()


@needs_data
@pytest.mark.parametrize("name", ["dgcnn_s3dis/model_6.t7", "smart_tree/noble-elevator-58_model_weights.pt"])
def test_real_checkpoints_give_the_published_tensors(name, capsys):
    path = DATA / "models" / name
    assert main(["convert", str(path), "out.safetensors", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["architecture"] == ("dgcnn" if "dgcnn" in name else "sparse")
    found, wanted = (
        {key.removeprefix("module."): values for key, values in load_safetensors(file).items()}
        for file in ("out.safetensors", path.with_suffix(".safetensors"))
    )
    assert len(wanted) > 40 and all(np.array_equal(found[key], values) for key, values in wanted.items())
