# shellcheck shell=bash
# Functions that install what is missing. Source this from the repository's root.

venv=$PWD/.deps/venv
heavy_python=$PWD/.deps/heavy/bin/python

# install_debian PACKAGE...
install_debian() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt-get. It needs the equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

debian_has() {
    [[ $(apt-cache policy "$1" 2>/dev/null) =~ Candidate:\ [0-9] ]]
}

# install_python ARGUMENT... runs pip in the project's own environment.
install_python() {
    install_debian python3-dev python3-venv ca-certificates
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet "$@"
}

# install_conda SPEC FILE [NAME [OPTION...]] installs a conda-forge package into .deps/NAME, unless FILE is there.
install_conda() {
    local folder=.deps/${3:-${1%% *}}
    [[ -e $folder/$2 ]] && return
    echo "Installing $1 from conda-forge"
    install_python "py-rattler>=0.15,<1"
    "$venv/bin/python" scripts/install_conda_packages.py "${@:4}" "$folder" "$1"
}

# The tests check our output files with PDAL, which they find through POINTCL_PDAL.
install_pdal() {
    install_conda "libpdal-core >=2.8,<3" share/licenses/libpdal-core pdal --with-dependencies
    export POINTCL_PDAL=$PWD/.deps/pdal/bin/pdal
}

# A second Python, of the same version as the first, so that both load one build of the package. Its PyTorch is
# conda-forge's, since PyPI's would bring gigabytes of CUDA.
install_heavy_python() {
    install_python -r tests/requirements.txt
    local version
    version=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_config_var("py_version_nodot"))')
    install_conda "pytorch >=2.6 cpu_*py${version}_*" share/licenses/pytorch heavy --with-dependencies
    "$venv/bin/pip" --python "$heavy_python" install --quiet -r tests/requirements-heavy.txt
}

# The benchmark's peers that run in Python, which it finds through POINTCL_BENCH_PYTHON. PyPI's spconv is the
# CPU build.
install_python_peers() {
    install_heavy_python
    export POINTCL_BENCH_PYTHON=$heavy_python
    "$venv/bin/pip" --python "$heavy_python" install --quiet "fpsample>=1,<2" "spconv>=2.3,<3"
}

install_build_dependencies() {
    install_debian g++ ccache cmake ninja-build pkg-config ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd \
        libcli11-dev libfmt-dev nlohmann-json3-dev doctest-dev libxxhash-dev liblzf-dev libproj-dev \
        libpugixml-dev libisal-dev libpng-dev libstb-dev libutfcpp-dev fonts-dejavu-core \
        libssl-dev libgeotiff-dev libcpp-httplib-dev libeigen3-dev libassimp-dev libqhull-dev libclblast-dev \
        libcereal-dev libzmq3-dev cppzmq-dev libzstd-dev
    if debian_has liblaszip-dev; then
        install_debian liblaszip-dev
    else
        install_conda "laszip >=3.4,<4" share/licenses/laszip
    fi
    # The benchmark's peers. Debian 12's nanoflann builds its tree on one core only.
    install_conda "nanoflann >=1.6,<2" share/licenses/nanoflann
    install_debian libopenblas-dev
    if debian_has libembree-dev; then install_debian libembree-dev; fi
}
