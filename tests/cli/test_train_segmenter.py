"""`pointcl train` on labelled scans. test_segment.py checks how its models are run."""

import re
from pathlib import Path

import laspy
import numpy as np
import pytest
from program import refusal, report, run
from scenes import FAR, read_table, village, write_las, write_table

CLASSES = ("--class", "ground=2", "--class", "vegetation=3,4,5", "--class", "building=6")
SMALL = ("--network", "unet:8-16", "--batch", 2)
BRIEF = (*SMALL, "--epochs", 1, "--redo", "-o", "m.safetensors")


def strip_of(found, path):
    """The rows that the report says were held out."""
    (line,) = found["held_out"]
    axis, start = re.fullmatch(rf"{path}: ([xy]) >= (\S+)", line).groups()
    return np.asarray(laspy.read(path)[axis]) >= float(start) - 1e-4


def test_it_learns_a_village_and_scores_it_as_infer_does():
    xyz, truth = village()
    truth[::9] = 1
    truth[(truth == 5) & (xyz[:, 2] < FAR[2] + 4)] = 4
    write_las("in.laz", xyz, classification=truth)
    options = ("--epochs", 12, "--learning-rate", 0.02, "--voxel-size", 0.5)
    found = report("train", "in.laz", *CLASSES, *SMALL, *options, "-o", "m.safetensors")
    assert found["accuracy"] > 0.93

    run("infer", "m.safetensors", "in.laz", "-o", "out.npy")
    tested = strip_of(found, "in.laz") & (truth != 1)
    assert tested.sum() == pytest.approx(0.2 * (truth != 1).sum(), abs=5)
    group = np.array([-1, -1, 0, 1, 1, 1, 2])
    actual, predicted = group[truth[tested]], group[np.load("out.npy")[tested]]
    assert found["accuracy"] == pytest.approx((actual == predicted).mean())
    for number, row in enumerate(found["classes"]):
        has, got = actual == number, predicted == number
        assert (row["tested"], row["iou"]) == (
            has.sum(),
            pytest.approx((has & got).sum() / (has | got).sum()),
        )

    other, labels = village(seed=1)
    turned = (other - FAR) @ [[0.6, 0.8, 0], [-0.8, 0.6, 0], [0, 0, 1]]
    assert report("infer", "m.safetensors", write_table("new.csv", turned, label=labels))["accuracy"] > 0.9


def test_training_sees_nothing_of_the_area_that_is_held_out():
    xyz, truth = village(3000, (30, 60))

    def model(*options):
        found = report(
            "train",
            write_las("in.las", xyz, classification=truth),
            *CLASSES,
            *BRIEF,
            "--voxel-size",
            0.5,
            *options,
        )
        return found, Path("m.safetensors").read_bytes()

    found, first = model()
    assert ": y >= " in found["held_out"][0]
    held_out = strip_of(found, "in.las")
    truth[held_out] = 6
    xyz[held_out, 2] -= 20
    assert model()[1] == first
    assert model("--seed", 1)[1] != first
    truth[~held_out & (xyz[:, 0] < FAR[0] + 15)] = 6
    assert model()[1] != first


def test_held_out_files_and_the_defaults():
    xyz, truth = village(3000)
    write_table("in.csv", np.vstack([xyz - FAR, [np.nan, 0, 0], [0, 0, 1e9]]), kind=np.r_[10 * truth, 20, 20])
    run("convert", "in.csv", "in.ply")
    write_table("test.csv", xyz[:500], kind=10 * truth[:500])
    found = report("train", "in.ply", "--test", "test.csv", "--labels", "kind", *BRIEF)
    assert [(row["name"], row["tested"]) for row in found["classes"]] == [
        (str(10 * code), (truth[:500] == code).sum()) for code in (2, 5, 6)
    ]
    run("infer", "m.safetensors", "test.csv", "-o", "out.csv")
    assert set(read_table("out.csv")["prediction"]) <= {20, 50, 60}
    assert report("train", "in.ply", "--labels", "kind", "--test-share", 0, *BRIEF).get("accuracy") is None


def test_a_held_out_file_among_the_inputs_teaches_nothing():
    for seed, name in enumerate(("a.las", "b.las")):
        xyz, truth = village(2000, seed=seed)
        write_las(name, xyz, classification=truth)

    def model(*inputs):
        run("train", *inputs, "--test", "./b.las", *CLASSES, *BRIEF)
        return Path("m.safetensors").read_bytes()

    assert model("a.las", "b.las") == model("a.las")
    assert "all its files are held out" in refusal("train", "b.las", "--test", "b.las", *BRIEF)


def test_a_field_can_be_a_feature():
    random = np.random.default_rng(0)
    xyz = np.mgrid[:40, :40, :1].reshape(3, -1).T + 0.5
    label = random.integers(0, 2, len(xyz))
    write_table("in.csv", xyz, label=label, wet=label + random.normal(0, 0.1, len(xyz)))
    options = ("--features", "one,field:wet", "--voxel-size", 0.5, "--epochs", 10, "--learning-rate", 0.02)
    assert report("train", "in.csv", *SMALL, *options, "-o", "m.safetensors")["accuracy"] > 0.95


def test_a_rare_class_far_from_the_rest_is_learnt():
    # Crops around points that are picked evenly would reach the pole once in 2,000 times.
    ground = np.mgrid[:200, :200, :1].reshape(3, -1).T + 0.5
    pole = np.mgrid[900:901, :1, :20].reshape(3, -1).T + 0.5
    write_table("in.csv", np.vstack([ground, pole]), label=np.repeat([0, 1], [len(ground), len(pole)]))
    write_table("test.csv", np.vstack([ground[:2000], pole]), label=np.repeat([0, 1], [2000, len(pole)]))
    options = ("--features", "one", "--voxel-size", 1, "--epochs", 20, "--learning-rate", 0.02)
    found = report("train", "in.csv", "--test", "test.csv", *SMALL, *options, "-o", "m.safetensors")
    assert found["classes"][1]["iou"] > 0.8


def test_only_a_model_with_heights_is_shown_open_country():
    xyz = np.round(village(2000)[0] - FAR, 3)
    label = xyz[:, 2] > np.median(xyz[:, 2])

    def loss(features, scale):
        # Halving is exact, so only the rule about the voxels' size can tell the two scales apart.
        write_table("in.csv", scale * xyz, label=label.astype(int))
        found = report("train", "in.csv", "--features", features, "--voxel-size", scale / 4, *BRIEF)
        return found["history"][0]["loss"]

    assert loss("one", 1) == loss("one", 0.5)
    assert loss("one,heights", 1) != loss("one,heights", 0.5)


def test_refusals():
    xyz, truth = village(500)
    write_las("in.las", xyz, classification=truth)
    write_las("new.las", xyz)
    write_table("bare.csv", xyz)
    write_table("real.csv", xyz, label=xyz[:, 2] + 0.001)
    write_table("same.csv", xyz, label=np.ones(len(xyz)))
    for arguments, status, reason in [
        (("new.las",), 1, "new.las: its classification is all 0 or 1"),
        (("bare.csv",), 1, "name the field of labels"),
        (("real.csv",), 1, "which is no label"),
        (("same.csv",), 1, "fewer than two values"),
        (("in.las", "--labels", "truth"), 1, "no field 'truth'"),
        (("in.las", "--features", "colour"), 1, "the field 'red'"),
        (("in.las", "--class", "a=20", "--class", "b=21"), 1, "no point"),
        (("in.las", "--class", "a=2"), 2, "from 2 to 256 classes"),
        (("in.las", "--class", "a=2", "--class", "b=2,6"), 2, "code 2"),
        (("in.las", "--features", "smell"), 2, "no feature 'smell'"),
        (("in.las", "--network", "8C2-output"), 2, "a segmenter is a U-Net"),
    ]:
        assert reason in refusal("train", *arguments, "-o", "m.safetensors", status=status)
    assert not Path("m.safetensors").exists()
