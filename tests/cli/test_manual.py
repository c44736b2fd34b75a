"""The manual's commands, on small stand-ins for the files that they name."""

import re
import shlex
import shutil
from pathlib import Path

import laspy
import numpy as np
import pytest
from gis import rectangle, save_regions
from manual import PAGES, blocks
from program import ROOT, run
from small_models import POINTS, Probe
from solids import CORNERS, FACES, write_obj

ENDLESS_OR_LONG = {"serve", "stream", "watch", "train"}


def commands():
    for page in PAGES:
        for line in "".join(blocks(page, "")).replace("\\\n", "").splitlines():
            if found := re.match(r"(?:build/bin/)?pointcl (.*)", line):
                yield shlex.split(found[1], comments=True)


def can_run(words):
    is_pattern = any(word.startswith("[") or word in ("IN", "IN...") for word in words)
    is_slow = "--tune" in words or "--check" in words or "--frames" in words or "5000000" in words
    return not (words[0] in ENDLESS_OR_LONG or is_pattern or is_slow or "0,1" in words)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run("simulate", "--scene", "airborne", "--points", 5000, "-o", "scan.laz")
        for name in ("tile", "tiles/0412", "new/a", "drive/frame_000000"):
            Path(name).parent.mkdir(exist_ok=True)
            shutil.copy("scan.laz", f"{name}.laz")
        xyz = laspy.read("scan.laz").xyz
        np.savetxt("survey.txt", np.column_stack([range(len(xyz)), xyz]))
        run("convert", "scan.laz", "station1.ply")
        save_regions(rectangle(-5, -5, 5, 5, site=xyz[:, :2].mean(axis=0)))

        np.savetxt("chair.txt", np.random.default_rng(0).random((600, 3)))
        run("convert", "chair.txt", "room.ply")
        np.save("blocks.npy", np.zeros((1, POINTS, 3), np.float32))
        write_obj("design.obj", CORNERS + xyz[0])
        faces = [f"3 {a} {b} {c}" for a, b, c in FACES]
        Path("chair.off").write_text(
            "\n".join(["OFF", "8 12 0", *(f"{x} {y} {z}" for x, y, z in CORNERS), *faces])
        )
        facets = np.zeros(len(FACES), [("normal", "<3f4"), ("corners", "<(3,3)f4"), ("spare", "<u2")])
        facets["corners"] = CORNERS[FACES]
        for name in ("part", "base", "arm"):
            Path(f"{name}.stl").write_bytes(bytes(80) + np.uint32(len(FACES)).tobytes() + facets.tobytes())
        Path("arm.pose").write_text("2 0 0\n")

        for name, task in {"model": "scene", "rooms": "scene", "shapes": "class", "parts": "part"}.items():
            Path(Probe(task, ("position",)).path).rename(f"{name}.safetensors")
        shutil.copytree(ROOT / "models", "models")
        shutil.copy("models/airborne.safetensors", "town.safetensors")
    return folder


@pytest.mark.parametrize("words", list(filter(can_run, commands())), ids=" ".join)
def test_a_command_runs(words, stand_ins):
    shutil.copytree(stand_ins, ".", dirs_exist_ok=True)
    words = [{"chair": "Seat", "station*.e57": "station*.ply"}.get(word, word) for word in words]
    words = [name for word in words for name in (sorted(Path().glob(word)) if "*" in word else [word])]
    run(*words, status=3 if words[0] == "coverage" else 0)  # the stand-ins are too thin to pass
    assert all(Path(path).exists() for flag, path in zip(words, words[1:], strict=False) if flag == "-o")


def test_the_flags_of_every_command_exist():
    for words in commands():
        known = re.findall(
            r"--[\w-]+", run(words[0], "--help").stdout.decode() + run("--help").stdout.decode()
        )
        assert set(re.findall(r"--[\w-]+", " ".join(words))) <= set(known), words
