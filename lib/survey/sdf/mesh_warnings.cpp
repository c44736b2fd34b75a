#include "survey/sdf/mesh_warnings.hpp"

#include <fmt/format.h>

#include "survey/sdf/results.hpp"

namespace pointcl::survey {

std::vector<std::string> mesh_warnings(const MeshReport& mesh, const SdfOptions& options) {
    const MeshFacts& facts = mesh.facts;
    std::vector<std::string> warnings;
    const auto add = [&](std::size_t count, const char* noun, const char* fault, const char* effect_on_sign) {
        if (count == 0) return;
        warnings.push_back(fmt::format("{} {}{}{}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s",
                                       fault, has_sign(options) ? effect_on_sign : ""));
    };
    // A sheet is meant to have a rim.
    if (options.sign != SdfSign::sheet) {
        add(facts.open_edges, "open edge", "",
            "; inside is where the mesh surrounds a sample by more than half, so the sign can jump across a "
            "hole; for a surface that has no inside, such as terrain, use --sign sheet");
    }
    add(facts.non_manifold_edges, "edge", " with more than two triangles",
        "; the sign can be wrong near inner walls and fins");
    add(mesh.crossing_triangles, "triangle", " passing through another",
        "; overlaps count as inside, where the distance may be that to a buried face");
    add(facts.duplicate_triangles, "duplicate triangle", "",
        "; the sign can be wrong where faces are doubled");
    add(facts.degenerate_triangles, "triangle", " without area", "; the sign is not affected");
    add(facts.flipped_triangles, "triangle", " facing the wrong way", "; turned round for the sign");
    // A tunnel or a room is meant to face inward.
    if (facts.inside_out && has_sign(options) && options.sign != SdfSign::sheet)
        warnings.emplace_back("the mesh is inside out; turned round, so that what it encloses is negative");
    return warnings;
}

}  // namespace pointcl::survey
