#include "sdf/convexity.hpp"

#include <algorithm>
#include <atomic>

#include "core/parallel.hpp"
#include "core/vectors.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

constexpr double tolerance = 1e-6;

/// Whether a vertex under the node lies farther than `limit` along a direction.
bool reaches_past(const JoinedMesh& mesh, const BoxTree& tree, std::uint32_t node, const Vector3& direction,
                  double limit) {
    if (node & leaf_mark) {
        const std::size_t first = node & ~leaf_mark;
        for (std::size_t slot = first; slot < std::min(first + leaf_facets, tree.order.size()); ++slot) {
            for (const Vector3& corner : mesh.corners(tree.order[slot])) {
                if (dot(corner, direction) > limit) return true;
            }
        }
        return false;
    }
    return std::ranges::any_of(std::span(tree.boxes).subspan(4 * node, 4), [&](const OrientedBox& box) {
        double reach = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            const auto [x, y, z, offset] = box.frame[i];
            const double share = dot({x, y, z}, direction);
            reach += std::abs(share) * box.half_sides[i] - share * offset;
        }
        return box.half_sides[0] >= 0 && reach > limit &&
               reaches_past(mesh, tree, box.child, direction, limit);
    });
}

}  // namespace

bool is_convex(const JoinedMesh& mesh, const Topology& topology, const BoxTree& tree) {
    const MeshFacts& facts = topology.facts;
    if (!facts.closed || facts.non_manifold_edges > 0 || topology.volume < 1e-9) return false;
    std::atomic<bool> has_dent = false;
    parallel_for(tree.order.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t slot = begin; slot < end && !has_dent; ++slot) {
            const std::size_t triangle = tree.order[slot];
            if (mesh.is_degenerate(triangle)) continue;
            const Vector3 area = mesh.area(triangle), normal = 1 / length(area) * area;
            if (reaches_past(mesh, tree, 0, normal, dot(normal, mesh.corners(triangle)[0]) + tolerance))
                has_dent = true;
        }
    });
    return !has_dent;
}

}  // namespace pointcl::sdf
