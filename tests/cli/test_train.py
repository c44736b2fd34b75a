"""`pointcl train`: its loop, checkpoints and reports, on a classifier of boxes."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from class_folders import SIDES, box, fill, surface_points, write_box, write_mesh
from program import DATA, PROGRAM, needs_data, refusal, report, run
from solids import CORNERS, FACES, write_obj

SMALL = ("--network", "16C2-MP3/2-16C2-MP3/2-32C2-output", "--batch", 8)
BRIEF = (*SMALL, "--epochs", 2, "--folds", 1)
LONG = (*SMALL, "--epochs", 25, "--learning-rate", 0.01)
MODEL, CHECKPOINT = Path("m.safetensors"), Path("m.checkpoint.safetensors")


@pytest.fixture(scope="module")
def boxes(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("boxes"), SIDES, write_box)


@pytest.fixture(scope="module")
def trained(boxes, tmp_path_factory):
    """The model and the report of an unbroken run."""
    model = tmp_path_factory.mktemp("model") / MODEL
    return model, report("train", boxes, *LONG, "-o", model)


def probabilities(model, path, *options):
    return np.array([each["probability"] for each in report("infer", model, path, *options)["classes"]])


def stop_in_epoch(folder, number, stop, *options):
    command = [str(word) for word in (PROGRAM, "train", folder, *LONG, "-o", MODEL, *options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith(f"epoch {number:>2}/"))
        process.send_signal(stop)
        process.stderr.read()
    return process.returncode


def test_it_learns_shapes_in_any_direction(trained):
    model, found = trained
    assert found["accuracy"] == found["mean_iou"] == found["accuracy_by_folds"][-1] == 1
    assert found["classes"] == [{"name": name, "tested": 3, "iou": 1} for name in SIDES]
    assert (found["samples"], found["steps"], found["resumed_steps"]) == (24, 75, 0)
    assert [epoch["epoch"] for epoch in found["history"]] == list(range(1, 26))
    assert found["history"][-1]["loss"] < 0.6 * found["history"][0]["loss"]
    assert (found["size"], found["scale"], len(found["accuracy_by_folds"])) == ([14] * 3, 14, 12)
    assert list(model.parent.iterdir()) == [model]


def test_the_seed_decides_the_bytes(boxes):
    def model(seed):
        run("train", boxes, *BRIEF, "--seed", seed, "-o", MODEL)
        return MODEL.read_bytes()

    assert model(3) == model(3) != model(4)


def test_a_killed_run_goes_on_to_the_same_bytes_and_refuses_another(boxes, trained):
    shutil.copytree(boxes, "moved")
    MODEL.write_text("an older model")
    assert stop_in_epoch(boxes, 2, signal.SIGKILL, "--checkpoint-seconds", 0) == -signal.SIGKILL
    saved = CHECKPOINT.read_bytes()
    assert len(probabilities(CHECKPOINT, boxes / "rod/test/test0.obj", "--votes", 1)) == 3

    message = refusal("train", "moved", *LONG, "-o", MODEL, "--seed", 9, "--rotation", "z")
    assert "other settings (rotation any, not z; seed 0, not 9)" in message and "--redo" in message
    changed = Path("moved/rod/train/train0.obj")
    original = changed.read_bytes()
    write_obj(changed)
    assert "other data" in refusal("train", "moved", *LONG, "-o", MODEL)
    assert (CHECKPOINT.read_bytes(), MODEL.read_text()) == (saved, "an older model")

    changed.write_bytes(original)
    found = report("train", "moved", *LONG, "-o", MODEL)
    assert 5 <= found["resumed_steps"] < 75 and not CHECKPOINT.exists()
    assert MODEL.read_bytes() == trained[0].read_bytes()
    losses = [epoch["loss"] for epoch in found["history"]]
    assert losses == [epoch["loss"] for epoch in trained[1]["history"][-len(losses) :]]


def test_ctrl_c_keeps_the_steps_so_far(boxes, trained):
    assert stop_in_epoch(boxes, 4, signal.SIGINT, "--checkpoint-seconds", 1000) == 130
    assert report("train", boxes, *LONG, "-o", MODEL)["resumed_steps"] >= 12
    assert MODEL.read_bytes() == trained[0].read_bytes()


@pytest.mark.parametrize("damage", ["cut", "a plain model"])
def test_a_bad_checkpoint_is_kept_until_redo(boxes, trained, damage):
    CHECKPOINT.write_bytes(trained[0].read_bytes()[: 100 if damage == "cut" else None])
    message = refusal("train", boxes, *BRIEF, "-o", MODEL)
    assert message.count(str(CHECKPOINT)) == 1 and "--redo" in message and CHECKPOINT.exists()
    assert report("train", boxes, *BRIEF, "-o", MODEL, "--redo")["resumed_steps"] == 0


def test_infer_agrees_with_the_test(boxes):
    """A barely trained network makes mistakes, and they must be the same."""
    network = ("--network", "16C2-FMP-16C2-FMP-16C2-FMP-32C2-output")
    found = report("train", boxes, *network, "--epochs", 3, "--folds", 3, "-o", MODEL)
    confusion = np.zeros((3, 3))
    for truth, name in enumerate(SIDES):
        for path in (boxes / name / "test").iterdir():
            confusion[truth, probabilities(MODEL, path, "--votes", 3).argmax()] += 1
    right = np.diag(confusion)
    iou = right / (confusion.sum(0) + confusion.sum(1) - right)
    assert found["accuracy"] == pytest.approx(right.sum() / 9)
    assert [each["iou"] for each in found["classes"]] == pytest.approx(iou)
    assert found["mean_iou"] == pytest.approx(iou.mean())


def test_a_shape_gets_one_result_in_any_format_size_and_place(trained):
    model, rng = trained[0], np.random.default_rng(0)
    corners = box("plate", rng)
    expected = probabilities(model, write_obj("a.obj", corners))
    assert expected.argmax() == 1 and expected.sum() == pytest.approx(1)
    for path in ("a.off", "a.ply", "a.STL"):
        moved = np.vstack([corners * 1000 + [500_000, 5_000_000, 0], [0, 0, 0]])  # no face has the last
        np.testing.assert_allclose(probabilities(model, write_mesh(path, moved)), expected, atol=1e-3)
    points = surface_points(corners, rng, 30_000)
    np.save("cloud.npy", points)
    np.save("strays.npy", np.vstack([points, [1e6, 0, 0], [np.nan] * 3]))
    from_cloud = probabilities(model, "cloud.npy")
    assert from_cloud.argmax() == 1 and np.array_equal(probabilities(model, "strays.npy"), from_cloud)

    found = report("infer", model, "a.obj", "--top", 2, "-o", "labels.npy")
    assert [each["name"] for each in found["top"]][:1] == ["plate"] and len(found["top"]) == 2
    assert np.load("labels.npy").tolist() == [1] * 8
    assert not np.array_equal(probabilities(model, "a.obj", "--votes", 1), expected)


def test_a_fine_mesh_gets_the_result_of_a_coarse_one(trained):
    corners = box("cube", np.random.default_rng(1))
    triangles = corners[FACES]
    for _ in range(5):
        points = np.concatenate([triangles, (triangles + np.roll(triangles, -1, axis=1)) / 2], axis=1)
        triangles = points[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]].reshape(-1, 3, 3)
    fine = write_obj("fine.obj", triangles.reshape(-1, 3), np.arange(3 * len(triangles)).reshape(-1, 3))
    coarse = write_obj("coarse.obj", corners)
    np.testing.assert_allclose(probabilities(trained[0], fine), probabilities(trained[0], coarse), atol=0.03)


@pytest.mark.parametrize(
    ("lattice", "taps"), [("cubic", 8), ("tetrahedral", 4), ("square", 4), ("triangular", 3)]
)
def test_the_summary_counts_the_papers_operations(boxes, lattice, taps):
    found = report("train", boxes, *SMALL, "--summary", "--lattice", lattice, "-o", MODEL)
    convolutions = [layer for layer in found["layers"] if layer["name"].startswith("conv")]
    assert [layer["size"][0] for layer in convolutions] == [13, 5, 1] and found["lattice"] == lattice
    for layer, inputs in zip(convolutions, [1, 16, 16], strict=True):
        assert round(layer["operations"] / (taps * inputs * layer["channels"])) == layer["sites"] > 0
        assert 0 < layer["useful_operations"] <= layer["operations"]
    assert found["operations"] == sum(layer["operations"] for layer in found["layers"])
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(("scale", "poolings"), [(20, 4), (40, 5), (80, 6)])
def test_the_default_network_is_the_papers(boxes, scale, poolings):
    expected = "-MP3/2-".join(f"{32 * level}C2" for level in range(1, poolings + 2)) + "-output"
    found = report("train", boxes, "--summary", "--scale", scale, "--lattice", "tetrahedral")
    assert found["network"] == expected


def test_what_people_and_programs_see(boxes):
    result = run("train", boxes, *BRIEF, "-o", MODEL)
    assert "epoch 2/2" in result.stderr.decode()
    assert all(word in result.stdout.decode() for word in ("24 in 3 classes", "IoU", "% of 9 samples"))
    quiet = run("train", boxes, *BRIEF, "-o", MODEL, "--quiet", "--json", "--no-batch-norm")
    assert quiet.stderr == b"" and json.loads(quiet.stdout)["outputs"] == [str(MODEL)]
    assert b"norm1" not in MODEL.read_bytes()


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ((), 2, "needs -o"),
        (("-o", "m.ply"), 2, "must end in .safetensors"),
        (("-o", "missing/m.safetensors"), 1, "cannot write"),
        (("--summary", "--network", "16C2-XP3-output"), 2, "XP3"),
        (("--summary", *SMALL, "--size", 15), 2, "layer 2, 'MP3/2'"),
        (("--summary", *SMALL, "--scale", 20), 2, "holds a scale of 14, not 20"),
        (("--summary", "--scale", 1e9), 2, "scale must be from 2 to 1000"),
        (("--summary", "--test-share", 20), 2, "share must be from 0"),
        (("--summary", "--folds", 5000), 2, "folds must be from 1 to 1000"),
        (("--summary", "--epochs", 0), 2, "above 0"),
        (("--summary", "--batch", 1), 2, "a batch of 4 or more"),
        (("--summary", "--threshold", 0.5), 2, "is for films"),
        (("--summary", "--scale", 9, "--voxel-size", 1), 2, "others a segmenter's"),
        (("--summary", "--class", "ground"), 2, "such as ground=2"),
        (("--summary", "--test", "nowhere"), 1, "nowhere: cannot read"),
        (("-o", MODEL, *SMALL, "--learning-rate", 1e30), 1, "step "),
    ],
)
def test_refusals(boxes, options, status, cause):
    message = refusal("train", boxes, *options, status=status)
    assert cause in message and "epoch 2" not in message and not MODEL.exists()


def test_inputs_that_are_no_classes():
    Path("data").mkdir()
    assert "holds no mesh or point file" in refusal("train", "data", "--summary")
    write_obj("data/a.obj")
    for path in ("data", "data/a.obj"):
        assert "a folder for each class" in refusal("train", path, "--summary", status=2)
    fill("data", ["rod"], write_box)
    assert "two class folders or more" in refusal("train", "data", "--summary")
    Path("data/dot").mkdir()
    write_obj("data/dot/a.obj", CORNERS * 0)
    message = refusal("train", "data", "--summary")
    assert "class 'dot'" in message and "one place" in message


@needs_data
def test_the_papers_network_on_real_meshes():
    """The paper counts 36 and 9 million operations for these two, on other meshes."""
    for lattice, operations in [("cubic", 36e6), ("tetrahedral", 9e6)]:
        found = report("train", DATA / "labelled/shrec_16", "--summary", "--lattice", lattice)
        assert found["samples"] == 480 and 0.5 < found["operations"] / operations < 2
