"""Includes point down the layers, and never up."""

import re

from program import ROOT, run

MAY_USE = {
    "core": set(),
    "runtime": {"core"},
    "primitives": {"core", "runtime"},
    "spatial": {"core", "runtime", "primitives"},
    "sdf": {"core", "runtime", "primitives", "spatial"},
    "nn": {"core", "runtime", "primitives", "spatial"},
    "io": {"core"},
    "survey": {"core", "runtime", "primitives", "spatial", "sdf", "umbrella", "io"},
    "pipelines": {"core", "runtime", "primitives", "spatial", "sdf", "nn", "umbrella", "io", "survey"},
    "offload": {"core", "runtime", "spatial", "nn", "io"},
    "umbrella": {"core", "runtime", "primitives", "spatial", "sdf", "nn"},
}
PUBLIC_HEADERS = {
    "core": "cloud data_type detection error export mesh point_view pose progress",
    "runtime": "array context device interop",
    "primitives": "gemm sort",
    "spatial": "align batch density distance index knn morton morton_order normals outliers points radius"
    " sampling thin",
    "sdf": "sdf surface",
    "nn": "convolution features model network sites training voxels",
    "umbrella": "pointcl",
    "io": "frame_reader io mesh_file pose_file",
    "survey": "coverage picture replay sdf_job simulate survey watch",
    "pipelines": "infer_job train_job",
    "offload": "offload",
}
LAYER_OF = {f"{name}.hpp": layer for layer, names in PUBLIC_HEADERS.items() for name in names.split()}
PUBLIC = ROOT / "lib" / "include" / "pointcl"


def includes_below(folder):
    found = [
        (path, name)
        for path in folder.rglob("*.[ch]pp")
        for name in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE)
    ]
    assert found
    return found


def test_the_library_is_layered():
    for path, name in includes_below(ROOT / "lib"):
        own = LAYER_OF[path.name] if path.parent == PUBLIC else path.relative_to(ROOT / "lib").parts[0]
        first, _, rest = name.partition("/")
        used = LAYER_OF[rest] if first == "pointcl" else "runtime" if first == "CL" else first
        assert used not in MAY_USE or used in MAY_USE[own] | {own}, (path, name)
        assert own == "runtime" or not (first == "CL" or name.endswith("opencl.hpp")), (path, name)
        assert own == "primitives" or not first.startswith("clblast"), (path, name)


def test_public_headers_need_only_the_standard_library():
    for path, name in includes_below(PUBLIC):
        assert name.startswith("pointcl/") or name.replace("_", "").isalpha() or path.name == "interop.hpp"
    run("-std=c++20", "-fsyntax-only", f"-I{PUBLIC.parent}", *PUBLIC.glob("*.hpp"), program="c++")


def test_apps_and_the_reference_keep_out_of_the_library():
    assert [name for _, name in includes_below(ROOT / "apps") if name.split("/")[0] in {*MAY_USE, ".."}] == []
    reference = includes_below(ROOT / "tests" / "reference")
    assert [name for _, name in reference if name.split("/")[0] in {*MAY_USE, "pointcl"}] == []
