import json
from pathlib import Path

import numpy as np
import pointcl
import pytest
import torch
from pointcl.torch import DGCNN, Level, PointNet2, Scale, evaluate, fit, load
from pointcl.torch.__main__ import main
from program import report
from pytest import approx


@pytest.fixture
def rooms():
    """Far from the origin, labelled by height, with some labels that are no class. And an untrained model."""
    random = np.random.default_rng(1)
    for name in "abc":
        xyz = random.random((4000, 3)) * [3, 2, 1]
        labels = np.where(random.random(4000) < 0.1, 99, xyz[:, 2] > 0.5).astype(np.uint8)
        pointcl.write(f"{name}.ply", pointcl.Cloud(xyz + [500_000, 5_000_000, 80], {"label": labels}))
    torch.manual_seed(1)
    network = DGCNN(["low", "high"], segments=True, stages=[(8,), (8,)], pooled=8, head=(8,), k=4)
    network.settings["preprocessing"] = {"points": 256}
    network.save("model.safetensors")


def retrain(*words, status=0):
    assert main(["retrain", "model.safetensors", *map(str, words)]) == status


def test_retraining_reports_what_the_program_then_scores(rooms, capsys):
    options = ["--epochs", 5, "--learning-rate", 0.03, "--rotation", "z", "--json"]
    retrain("a.ply", "b.ply", "c.ply", "--test", "./c.ply", "-o", "out.safetensors", "--compare", *options)
    found = json.loads(capsys.readouterr().out)
    accuracies = {name: score["accuracy"] for name, score in found["scores"].items()}
    assert list(accuracies) == ["exact", "approximate", "approximate_retrained", "exact_retrained"]
    assert max(list(accuracies.values())[:2]) < 0.8 and min(list(accuracies.values())[2:]) > 0.93
    scored = report("infer", "out.safetensors", "c.ply")
    assert not scored["exact"] and scored["accuracy"] == approx(accuracies["approximate_retrained"])

    retrain("a.ply", "b.ply", "-o", "again.safetensors", *options)
    assert Path("again.safetensors").read_bytes() == Path("out.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["bare.ply"], 1, "bare.ply: it has no labels"),
        (["a.ply", "--labels", "kind"], 1, "no field 'kind'"),
        (["a.ply", "--test", "a.ply"], 1, "nothing to train on"),
        (["a.ply", "--test", "bare.ply"], 1, "no labels from 0 to 1"),
        (["a.ply", "--compare"], 2, "--test"),
        (["a.ply", "--approximate", "1:sample"], 2, "does not sample"),
        (["a.ply", "--epochs", 0], 2, "epochs"),
        (["a.ply", "-o", "./a.ply"], 2, "is an input"),
        (["a.ply", "-o", "b.ply"], 2, "must end in .safetensors"),
        (["a.ply", "-o", "missing/out.safetensors"], 1, "missing"),
    ],
)
def test_refusals(rooms, capsys, words, status, cause):
    pointcl.write("bare.ply", pointcl.read("a.ply").xyz)
    retrain("-o", "out.safetensors", *words, status=status)
    assert cause in capsys.readouterr().err and not Path("out.safetensors").exists()


def test_a_new_classifier_learns_from_folders_and_is_scored_on_their_test_part():
    random = np.random.default_rng(2)
    for name, size in (("rod", [1, 0.1, 0.1]), ("plate", [1, 1, 0.05])):
        for number in range(11):
            folder = Path("shapes", name, "train" if number < 8 else "test")
            folder.mkdir(parents=True, exist_ok=True)
            np.save(folder / f"{number}.npy", random.random((150, 3)) * size)
    torch.manual_seed(1)
    network = PointNet2(["rod", "plate"], levels=[Level(16, [Scale(0.5, 8, (16,))])], pooled=(16,), head=())
    network.settings["preprocessing"] = {"points": 64}
    losses = fit(network, "shapes", epochs=30, batch=8, learning_rate=0.02, fine_tune=False, rotation="any")
    assert losses[-1] < losses[0] / 2
    network.save("model.safetensors")
    score = evaluate(load("model.safetensors").model(), "shapes")
    assert (score.accuracy, score.scored) == (1, 6)
    Path("shapes/rod").rename("shapes/stick")
    with pytest.raises(ValueError, match="'stick' is none of the model's classes"):
        fit(network, "shapes")
