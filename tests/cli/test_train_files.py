"""What `pointcl train` makes of folders, drawings and films."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from class_folders import SIDES, box, cross, fill, film, surface_points, write_box, write_cross, write_mesh
from program import refusal, report, run
from test_train import BRIEF, LONG, MODEL, probabilities

ORDERS, WAYS = ("across first", "down first"), ("left", "right")


def model_from(*arguments):
    found = report("train", *arguments, *BRIEF, "-o", MODEL)
    return MODEL.read_bytes(), found


def test_each_layout_and_its_stray_files_give_one_model():
    expected, _ = model_from(fill("plain", SIDES, write_box))
    fill("turned", SIDES, write_box, layout="{split}/{name}")
    assert model_from("turned/train", "--test", "turned/test")[0] == expected

    Path("turned/train").rename("turned/Training")
    for name in (
        ".DS_Store",
        "labels.csv",
        "__MACOSX/Training/rod/._train0.obj",
        "docs/paper.pdf",
        "Training/rod/._train0.obj",
        "Training/rod/README.txt",
        "Training/rod/Thumbs.db",
        "Training/rod/train0.mtl",
        "Training/rod/notes.txt",
        "Training/cube/.ipynb_checkpoints/train0.obj",
        "Training/cube/cut.off",
    ):
        Path("turned", name).parent.mkdir(parents=True, exist_ok=True)
        Path("turned", name).write_text("OFF\nno shape\n")
    Path("turned/Training/rod/up").symlink_to("..")
    os.mkfifo("turned/Training/rod/pipe.obj")
    model, found = model_from("turned/")
    assert model == expected and found["tested"] == 9
    assert [Path(path).name for path in found["left_out"]] == ["cut.off", "notes.txt"]
    assert len(found["warnings"]) == 2 and "cut.off" in found["warnings"][0]


def test_what_is_held_out():
    def counts(*arguments):
        found = model_from(*arguments)[1]
        return found["samples"], [each["tested"] for each in found["classes"]], found["warnings"]

    fill("bare", SIDES, write_box, train=10, test=0, layout="{name}")
    assert counts("bare") == (24, [2] * 3, [])
    assert counts("bare", "--test-share", 0) == (30, [0] * 3, [])
    assert "30 of the held-out samples" in counts("bare", "--test", "bare")[2][0]
    fill("split", SIDES, write_box)
    Path("split/rod/test/unread.obj").write_text("damaged")
    assert counts("split", "--validate", "--test-share", 0.5) == (12, [4] * 3, [])
    shutil.copytree("split/cube/test", "split/die/test")
    assert "the class 'die' has no file to learn from" in refusal("train", "split", "--summary")


@pytest.mark.parametrize("layout", ["{name}", "{name}/{split}", "{split}/{name}"])
def test_a_class_may_be_that_of_trains(layout):
    fill("data", ["car", "train"], lambda stem, _, rng: write_box(stem, "rod", rng), 4, 1, layout)
    found = model_from("data/")[1]
    assert found["samples"] == 8
    assert [(each["name"], each["tested"]) for each in found["classes"]] == [("car", 1), ("train", 1)]


def test_meshes_and_clouds_mix_on_the_tetrahedral_lattice():
    def write_any(stem, name, rng):
        corners, suffix = box(name, rng), [".off", ".npy", ".xyz", ".stl", ".ply"][int(stem.name[-1]) % 5]
        if suffix == ".npy":
            np.save(stem, surface_points(corners, rng))
        elif suffix == ".xyz":
            np.savetxt(stem.with_suffix(suffix), surface_points(corners, rng))
        else:
            write_mesh(stem.with_suffix(suffix), corners)

    fill("data", SIDES, write_any)
    run("convert", "data/rod/train/train1.npy", "data/rod/train/more.las")
    network = ("--network", "16C2-MP3/2-16C2-MP3/2-16C2-MP3/2-32C2-output", "--lattice", "tetrahedral")
    found = report("train", "data", *network, "--epochs", 25, "--batch", 8, "-o", MODEL)
    assert (found["samples"], found["accuracy"], found["warnings"]) == (25, 1, [])


def test_time_tells_drawings_apart_that_look_the_same():
    fill("data", ORDERS, write_cross, test=10)
    flat = report("train", "data", *LONG, "--lattice", "square", "-o", MODEL)
    found = report("train", "data", *LONG, "-o", MODEL)
    assert (found["source"], found["accuracy"]) == ("strokes", 1) and flat["accuracy"] < 0.85

    rows = cross("down first", np.random.default_rng(0))
    np.save("a.npy", rows)
    expected = probabilities(MODEL, "a.npy")
    assert expected[1] > 0.7
    np.savetxt("bare.txt", rows)
    np.save("lifted.npy", np.insert(rows[:, :2], 6, np.nan, axis=0))
    np.save("faster.npy", np.insert(rows, 1, (rows[0] + rows[1]) / 2, axis=0) * [3, 3, 1])
    table = "".join(f"{int(stroke) + 1};0,5;{y};{x}\r\n".replace(".", ",") for x, y, stroke in rows)
    Path("sheet.csv").write_text("Tablet export\r\nStroke ID;Pressure;Y (px);X (px)\r\n" + table, "utf-16")
    for path in ("bare.txt", "lifted.npy", "faster.npy", "sheet.csv"):
        np.testing.assert_allclose(probabilities(MODEL, path), expected, atol=1e-3, err_msg=path)
    np.savetxt("first.txt", np.roll(rows, 1, axis=1))
    np.testing.assert_allclose(
        probabilities(MODEL, "first.txt", "--columns", "stroke,x,y"), expected, atol=1e-3
    )

    np.save("pen.npy", np.column_stack([rows[:, :2], np.arange(12) % 6 == 5]))
    assert "position 7 goes back to stroke 0" in refusal("infer", MODEL, "pen.npy")
    np.save("timed.npy", np.column_stack([np.ones((30, 2)), np.arange(30)]))
    assert "not a time" in refusal("infer", MODEL, "timed.npy")


def test_it_learns_which_way_a_film_moves():
    fill("data", WAYS, lambda stem, name, rng: np.save(stem, film(name, rng)), train=20)
    found = report("train", "data", *LONG, "-o", MODEL)
    assert (found["source"], found["accuracy"], found["warnings"]) == ("frames", 1, [])

    frames = film("right", np.random.default_rng(0))
    np.save("bytes.npy", frames)
    expected = probabilities(MODEL, "bytes.npy")
    assert expected[1] > 0.7
    flicker = frames + np.uint8(20) * (np.arange(6, dtype=np.uint8) % 2)[:, None, None] * (frames < 100)
    for same in (frames / 255, frames.astype("f4"), frames.astype("u2") * 257, frames[..., None]):
        np.save("same.npy", same)
        np.testing.assert_allclose(probabilities(MODEL, "same.npy"), expected, atol=1e-5)
    np.save("flicker.npy", flicker)  # under the threshold
    np.testing.assert_allclose(probabilities(MODEL, "flicker.npy"), expected, atol=0.05)

    run("infer", MODEL, "bytes.npy", "-o", "label.npy")
    assert np.load("label.npy").tolist() == [1]
    assert "has no points" in refusal("infer", MODEL, "bytes.npy", "-o", "out.ply", status=2)
    np.save("still.npy", frames * 0)
    assert "nothing changes" in report("infer", MODEL, "still.npy")["warnings"][0]
    for array, cause in [
        (np.stack([frames] * 3, axis=-1), "is [T, H, W, 3], and the network takes [T, H, W]"),
        (frames[:1], "two frames or more"),
        (frames * np.nan, "not finite"),
    ]:
        np.save("bad.npy", array)
        assert cause in refusal("infer", MODEL, "bad.npy")
    assert "cubic lattice" in refusal("train", "data", "--summary", "--lattice", "tetrahedral", status=2)


@pytest.mark.parametrize("kind", ["colour", "volume"])
def test_films_in_colour_and_in_four_dimensions(kind):
    def write(stem, name, rng):
        np.save(stem, film(name, rng, 3) if kind == "volume" else film(name, rng)[..., None] * [0, 1, 0.5])

    found = report("train", fill("data", WAYS, write, train=20), *LONG, "--folds", 2, "-o", MODEL)
    assert (len(found["size"]), found["accuracy"]) == (4 if kind == "volume" else 3, 1)


def test_samples_that_do_not_fit_in_memory_are_read_again():
    rng = np.random.default_rng(0)
    for number in range(40):
        Path(f"data/{number % 2}").mkdir(parents=True, exist_ok=True)
        np.save(f"data/{number % 2}/{number}.npy", rng.random((9000, 3), "f4"))
    assert model_from("data", "--memory-limit", "64M")[0] == model_from("data")[0]


def test_a_film_of_booleans_is_one_of_zeros_and_ones():
    def masks(root, kind):
        return fill(root, WAYS, lambda stem, name, rng: np.save(stem, (film(name, rng) > 100).astype(kind)))

    assert model_from(masks("flags", bool))[0] == model_from(masks("bytes", np.uint8))[0]


def test_a_drawing_without_its_stroke_column_is_told_so():
    root = fill("pen", ORDERS, write_cross)
    (root / ORDERS[0] / "train/bare.csv").write_text("x,y\n0,0\n1,1\n")
    assert any("no column 'stroke'" in warning for warning in model_from(root)[1]["warnings"])


def test_folders_of_las_files_get_a_hint_at_segmenters():
    def write(stem, name, rng):
        np.save("points.npy", surface_points(box(name, rng), rng, 50))
        report("convert", "points.npy", stem.with_suffix(".las"))

    found = report("train", fill("sites", ["cube", "rod"], write, train=2, test=0), "--summary")
    assert any("--labels classification" in warning for warning in found["warnings"])
