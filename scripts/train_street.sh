#!/usr/bin/env bash
# Trains the built-in street model on simulated drives; see docs/street.md. If it is stopped, the same command
# goes on from the checkpoint. The next build embeds the result.
set -euo pipefail
root=$(dirname "$0")/..
pointcl=${POINTCL_BUILD:-$root/build}/bin/pointcl

frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

# Frames 10 seconds apart show different stretches of street. Seeds under 100 are left for tests and demos.
drive() { "$pointcl" simulate --scene street --rate 0.1 --quiet "$@"; }
drive --seed 100 --frames 170 -o "$frames/train/a.laz"
drive --seed 101 --frames 60 --range-noise 2 -o "$frames/train/b.laz"
drive --seed 102 --frames 30 --points 60000 -o "$frames/train/c.laz"
drive --seed 103 --frames 10 -o "$frames/validation/a.laz"

"$pointcl" train "$frames"/train/*.laz --test "$frames/validation" --memory-limit 12G \
    --class background=0-64,67,68 --class car=65 --class person=66 \
    --voxel-size 0.2 --features one --network unet:16-24-32 \
    --epochs 44 --batch 4 --learning-rate 0.01 --seed 0 \
    -o "${1:-$root/models/street.safetensors}"
