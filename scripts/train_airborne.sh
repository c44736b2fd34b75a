#!/usr/bin/env bash
# Trains the built-in airborne model from the three IGN tiles that docs/airborne.md names. If it is stopped, the
# same command goes on from the checkpoint. The next build embeds the result.
set -euo pipefail
root=$(dirname "$0")/..

if (($# < 1)); then
    echo "Usage: $0 FOLDER [OUTPUT.safetensors]   (the tiles lie in FOLDER, or below it)" >&2
    exit 2
fi

tiles=()
for name in ign_st_barth_100m.laz ign_semis_2023_0292_6833.laz ign_test_data_77060_627755_LA93_IGN69.laz; do
    path=$(find -L "$1" -name "$name" -print -quit)
    [[ -n $path ]] || { echo "$1 has no $name" >&2 && exit 1; }
    tiles+=("$path")
done

exec "${POINTCL_BUILD:-$root/build}/bin/pointcl" train "${tiles[@]}" \
    --class ground=2 --class vegetation=3,4,5 --class building=6 --test-share 0.2 \
    --unit m --voxel-size 0.5 --features one,offset,count,heights,returns --network unet:16-24-32-48 \
    --epochs 260 --batch 4 --learning-rate 0.006 --seed 0 \
    -o "${2:-$root/models/airborne.safetensors}"
