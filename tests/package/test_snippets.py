"""The manual's links lead somewhere, and its C++ compiles."""

import re
from pathlib import Path

from manual import PAGES, blocks
from program import ROOT, run

# What the snippets take for granted. One that declares such a name hides it.
GIVEN = """
#include <iostream>
#include <pointcl/interop.hpp>
#include <pointcl/io.hpp>
#include <pointcl/mesh_file.hpp>
#include <pointcl/pointcl.hpp>
struct Shapes { std::vector<pointcl::Mesh> meshes; std::vector<std::int32_t> labels; };
extern pointcl::Context context;
extern std::vector<double> xyz, later_xyz;
extern std::vector<float> values;
extern pointcl::Cloud scan, site, cloud;
extern std::vector<pointcl::Cloud> frames;
extern pointcl::Points points;
extern pointcl::Batch batch;
extern pointcl::Model model;
extern pointcl::Network network;
extern pointcl::Trainer trainer;
extern std::vector<Shapes> batches;
extern pointcl::Array weights, other_weights, bias;
extern pointcl::SparseFeatures coarse_gradient;
extern pointcl::Mesh mesh;
extern std::vector<pointcl::Pose> path;
extern cl_command_queue queue;
extern cl_mem buffer;
extern std::size_t count;
"""


def test_the_cpp_compiles():
    source = GIVEN
    for number, code in enumerate(code for page in PAGES for code in blocks(page, "cpp")):
        includes = "".join(re.findall(r"#include.*\n", code))
        source += f"{includes}void snippet_{number}() {{\n{re.sub('#include.*', '', code)}}}\n"
    Path("snippets.cpp").write_text(source)
    assert source.count("snippet_") > 20
    options = ("-std=c++20", "-fsyntax-only", "-DCL_TARGET_OPENCL_VERSION=120", f"-I{ROOT}/lib/include")
    run(*options, "snippets.cpp", program="c++")


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], page
