#!/usr/bin/env bash
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"
source scripts/setup.sh

usage() {
    cat <<'END'
Usage: ./run.sh COMMAND [CMAKE OPTION...]
Each command first installs what is missing (Debian packages; the rest goes into .deps/).
  build   build into build/bin/
  demo    build, simulate a scan of a million points, and draw its density in demo/density.png and .html;
          then classify a simulated airborne tile into demo/classified.laz and .html
  demo offload
          build, and stream a simulated drive to a server over an emulated link, into demo/offload-*.html
  test    build, and run the tests; with --all first, also those that need PyTorch, Dask, a browser or pip
  wheel   build the Python package into dist/
  bundle  pack the program, tests and benchmark with their libraries into dist/, for a machine with only a driver
  bench   build, install PyTorch, spconv and fpsample, and run pointcl-bench with the arguments that follow
  bench-python kdtree|retraining|cluster
          the same for the Python package
  bench-offload table|soak
          the same for edge offloading
END
}

build() {
    cmake --preset release --log-level=WARNING "$@"
    cmake --build --preset release --parallel "$(nproc)" "${targets[@]}"
}

# The tests of pip build the library again in other folders, which then costs seconds.
if command -v apt-get >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}; fi

targets=()
case ${1:-} in
build)
    install_build_dependencies
    build "${@:2}"
    ;;
demo)
    install_build_dependencies
    targets=(--target pointcl_cli)
    if [[ ${2:-} == offload ]]; then
        install_debian python3
        build "${@:3}" >&2
        exec python3 build/bin/offload.py demo demo
    fi
    build "${@:2}"
    mkdir -p demo
    build/bin/pointcl simulate --scene terrestrial --points 1000000 -o demo/scan.laz
    build/bin/pointcl density demo/scan.laz -o demo/density.laz -o demo/density.png -o demo/density.html \
        --scanner 0 0 1.8
    build/bin/pointcl simulate --scene airborne --points 600000 -o demo/tile.laz
    build/bin/pointcl infer airborne demo/tile.laz -o demo/classified.laz -o demo/classified.html
    ;;
test)
    install_build_dependencies
    install_debian gdal-bin universal-ctags
    install_python -r tests/requirements.txt
    heavy=
    if [[ ${2:-} == --all ]]; then
        shift
        install_debian chromium git patchelf xz-utils
        install_heavy_python
        heavy=$heavy_python
    fi
    build -DPOINTCL_TEST_PYTHON="$venv/bin/python" -DPOINTCL_HEAVY_PYTHON="$heavy" "${@:2}"
    [[ -z ${POINTCL_TEST_DATA:-} ]] || POINTCL_TEST_DATA=$(cd "$caller" && realpath "$POINTCL_TEST_DATA")
    ctest --preset release --parallel "$(nproc)"
    ;;
wheel)
    install_build_dependencies
    install_python pip
    "$venv/bin/pip" wheel --no-deps --wheel-dir dist --config-settings build-dir=build-wheel .
    ;;
bundle)
    install_build_dependencies
    install_debian patchelf xz-utils
    # The peers must run on a processor other than this one.
    flags="-O3;-fno-math-errno"
    [[ $(uname -m) != x86_64 ]] || flags+=";-march=x86-64-v3"
    cmake --preset release --log-level=WARNING -B build-bundle -DPOINTCL_PEER_FLAGS="$flags" "${@:2}"
    cmake --build build-bundle --parallel "$(nproc)"
    scripts/bundle.sh build-bundle dist/pointcl-bundle.tar.xz
    ;;
bench)
    install_build_dependencies
    install_python_peers
    targets=(--target pointcl-bench)
    build
    program=$PWD/build/bin/pointcl-bench
    cd "$caller"
    "$program" "${@:2}"
    ;;
bench-python)
    install_build_dependencies
    install_heavy_python
    targets=(--target pointcl_python)
    build -DPOINTCL_TEST_PYTHON="$venv/bin/python"
    script=$PWD/apps/bench/python/${2:?Name kdtree, retraining or cluster}.py
    export PYTHONPATH=$PWD/build/python
    cd "$caller"
    "$heavy_python" "$script" "${@:3}"
    ;;
bench-offload)
    install_build_dependencies
    install_debian python3
    targets=(--target pointcl_cli)
    build >&2
    script=$PWD/build/bin/offload.py
    cd "$caller"
    python3 "$script" "${@:2}"
    ;;
-h | --help) usage ;;
*)
    usage >&2
    exit 2
    ;;
esac
