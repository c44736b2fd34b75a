"""Runs `pointcl-torch retrain --compare` on the sample data's S3DIS rooms or SHREC'11 meshes."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pointcl
import torch
from pointcl.torch import Level, PointNet2, Scale, fit
from pointcl.torch.__main__ import main


def rooms(data: Path, folder: Path) -> list[object]:
    """Every third room is held out."""
    paths = []
    for source in sorted((data / "labelled" / "s3dis_area6").glob("*.npy")):
        table = np.load(source).reshape(-1, 7)
        fields = dict(zip(["red", "green", "blue", "label"], table[:, 3:].astype(np.uint8).T, strict=True))
        paths.append(folder / f"{source.stem}.ply")
        pointcl.write(paths[-1], pointcl.Cloud(table[:, :3] / 1000, fields))
    model = data / "models" / "dgcnn_s3dis" / "model_6.safetensors"
    return [model, *paths, "--max-passes", 1, "--test", *paths[::3]]


def shapes(data: Path, folder: Path) -> list[object]:
    """Trains a small PointNet++ with exact searches first, unless the folder has it."""
    meshes, model = data / "labelled" / "shrec_16", folder / "small.safetensors"
    if not model.exists():
        torch.manual_seed(0)
        network = PointNet2(
            sorted(path.name for path in meshes.iterdir()),
            levels=[Level(128, [Scale(0.12, 16, (16, 32))]), Level(32, [Scale(0.3, 24, (48, 64))])],
            pooled=(128, 256),
            head=(128,),
            dropout=0.2,
        )
        network.settings["preprocessing"] = {"points": 512}
        fit(network, meshes, epochs=30, batch=32, learning_rate=5e-3, fine_tune=False, rotation="z", votes=4)
        network.save(model)
    options = "--no-fine-tune --epochs 40 --batch 32 --learning-rate 0.005 --rotation z --votes 8"
    return [model, meshes, *options.split()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to pointcl-torch.")
    parser.add_argument("set", choices=["rooms", "shapes"])
    parser.add_argument("data", type=Path, help="the folder of sample data")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the prepared files and the models")
    arguments, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = arguments.keep or Path(temporary)
        words = (rooms if arguments.set == "rooms" else shapes)(arguments.data, work)
        words += ["--compare", "-o", work / "retrained.safetensors", *others]
        raise SystemExit(main(["retrain", *map(str, words)]))
