#pragma once

#include <doctest/doctest.h>

#include "reference/sdf.hpp"
#include "support/contexts.hpp"

namespace pointcl::test {

inline Surface surface_of(const reference::Mesh& mesh, const Context& context = shared_context()) {
    return {context, PointView(mesh.vertices), mesh.triangles};
}

template <class Target>
std::vector<float> distances_at(const Target& target, const reference::Cloud& points,
                                const SdfOptions& options = {}) {
    return signed_distance(target, PointView(points), options).distances().template download<float>();
}

inline reference::Cloud samples_of(const Grid& grid) {
    return reference::grid_samples(grid.bounds.min, grid.bounds.max, grid.shape);
}

/// Over the surface's box, and a quarter of each side beyond.
inline Grid grid_around(const Surface& surface, std::size_t side) {
    Grid grid{surface.facts().box, {side, side, side}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double margin = (grid.bounds.max[axis] - grid.bounds.min[axis]) / 4;
        grid.bounds.min[axis] -= margin, grid.bounds.max[axis] += margin;
    }
    return grid;
}

/// On a grid and at probes, at both lane widths.
inline void check_exact(const reference::Mesh& mesh, const SdfOptions& options = {}, std::size_t side = 13) {
    const double inside_from = options.sign == SdfSign::sheet ? 0 : 0.5;
    const reference::Cloud points = reference::probes(mesh, side * side * side);
    for (const std::string& layout : layouts) {
        INFO(layout);
        const Surface surface = surface_of(mesh, shared_context(layout));
        const Grid grid = grid_around(surface, side);
        const auto values = signed_distance(surface, grid, options).distances().download<float>();
        CHECK(reference::sdf_fault(mesh, samples_of(grid), values, inside_from) == "");
        CHECK(reference::sdf_fault(mesh, points, distances_at(surface, points, options), inside_from) == "");
    }
}

}  // namespace pointcl::test
