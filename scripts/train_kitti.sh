#!/usr/bin/env bash
# Trains a model like the street model for real frames; see docs/street.md. SemanticKITTI (Behley et al.) is for
# non-commercial use, so the result must not be shipped. It needs Python with NumPy and laspy.
set -euo pipefail
root=$(dirname "$0")/..
pointcl=${POINTCL_BUILD:-$root/build}/bin/pointcl

if (($# != 2)); then
    echo "Usage: $0 DATA OUTPUT.safetensors   (the frames lie in DATA/labelled/semantickitti)" >&2
    exit 2
fi

frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

"${PYTHON:-$root/.deps/venv/bin/python}" - "$1/labelled/semantickitti" "$frames" <<'END'
import sys
from pathlib import Path

import laspy
import numpy as np

paths = sorted(Path(sys.argv[1]).glob("*_points.npy"))
if not paths:
    sys.exit(f"{sys.argv[1]} has no *_points.npy")
for path in paths:
    labels = np.load(path.with_name(path.name.replace("_points", "_labels"))).ravel()
    las = laspy.create(point_format=6)
    las.header.scales = [0.001] * 3
    las.x, las.y, las.z = np.load(path).T
    # Unlabelled points may be distant cars, so they get a code of no class.
    las.classification = np.select([labels == 0, labels == 1, labels == 6], [255, 65, 66], 0)
    # Copies give the few real frames their share of the crops.
    for copy in range(35):
        las.write(Path(sys.argv[2]) / f"{path.stem}_{copy:02}.las")
END

# The real frames have few cars and hardly a person, so simulated ones make up for that.
drive() { "$pointcl" simulate --scene street --rate 0.1 --quiet "$@"; }
drive --seed 100 --frames 100 --range-noise 2 -o "$frames/a.las"
drive --seed 101 --frames 60 --range-noise 3 -o "$frames/b.las"

"$pointcl" train "$frames"/*.las --test-share 0 --unit m --memory-limit 12G \
    --class background=0-64,67,68 --class car=65 --class person=66 \
    --voxel-size 0.2 --features one --network unet:16-24-32 \
    --epochs 30 --batch 4 --learning-rate 0.01 --seed 0 -o "$2"
