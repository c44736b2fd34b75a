#!/usr/bin/env bash
# Runs inside the bundle, on a machine that has only an OpenCL driver.
set -euo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)

usage() {
    cat <<'END'
Usage: measure.sh [--tune] [--tests] [OPTION or SCAN of pointcl-bench...]
Checks the device, runs the benchmarks, and writes their table into results.txt. POINTCL_DEVICE picks the device.
  --tune    first find and keep the device's best settings
  --tests   at the end, also run the library's tests
END
}

check=--check tests=() options=()
for word in "$@"; do
    case $word in
    --tune) check=--tune ;;
    --tests) tests=("$bundle"/bin/pointcl-test-*) ;;
    -h | --help) usage && exit ;;
    *) options+=("$word") ;;
    esac
done

export PROJ_DATA=$bundle/share/proj
# Containers often have NVIDIA's driver without the file that announces it.
if [[ -z ${OCL_ICD_VENDORS:-} ]] && ! grep -rqs nvidia /etc/OpenCL/vendors; then
    OCL_ICD_VENDORS=$(mktemp -d)
    export OCL_ICD_VENDORS
    trap 'rm -rf "$OCL_ICD_VENDORS"' EXIT
    cp /etc/OpenCL/vendors/*.icd "$OCL_ICD_VENDORS" 2>/dev/null || true
    echo libnvidia-opencl.so.1 >"$OCL_ICD_VENDORS/nvidia.icd"
fi

# Each step runs whether or not the last one passed: time on a borrowed machine is short.
measure() {
    local status=0
    step() {
        "$@" || { echo "FAILED: ${1##*/}" && status=1; }
        echo
    }
    date -u
    step "$bundle/bin/pointcl" devices $check
    step "$bundle/bin/pointcl-bench" --no-peers "${options[@]}"
    for program in "${tests[@]}"; do step "$program"; done
    return $status
}
measure | tee results.txt
