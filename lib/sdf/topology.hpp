#pragma once

#include <pointcl/surface.hpp>

#include "sdf/joined_mesh.hpp"

namespace pointcl::sdf {

/// A closed chain of vertices.
using Loop = std::vector<std::int32_t>;

struct Topology {
    MeshFacts facts;  ///< All but `convex`.
    /// The edges that no opposite edge cancels, in the direction of their triangles.
    std::vector<Loop> rim;
    double area = 0;
    double volume = 0;
    bool is_body = false;  ///< It has a volume, and small holes if any.
};

/// Turns the triangles that face the wrong way, and describes the mesh.
Topology orient_and_inspect(JoinedMesh& mesh);

}  // namespace pointcl::sdf
