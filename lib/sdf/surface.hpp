#pragma once

#include <pointcl/surface.hpp>

#include "sdf/graphs.hpp"

namespace pointcl {

struct Surface::Impl {
    Context context;
    MeshFacts facts;
    sdf::JoinedMesh mesh;
    std::vector<std::int32_t> order;  ///< The triangle in each slot.
    double triangle_size = 0;         ///< The root of their mean area, in the mesh's frame.
    bool is_body = false;
    Buffer boxes, facets, shadows, corners, rim;
    /// Made on first use, inside a stage.
    mutable sdf::Graph vertex_graph, facet_graph;
};

namespace sdf {

using SurfaceParts = detail::Access::Impl<Surface>;

inline const SurfaceParts& parts_of(const Surface& surface) {
    return *detail::Access::impl(surface);
}

}  // namespace sdf
}  // namespace pointcl
