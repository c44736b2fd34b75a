#pragma once

#include "runtime/runtime.hpp"
#include "sdf/joined_mesh.hpp"

namespace pointcl::sdf {

/// Nodes and their neighbours in one buffer. See kernels/sdf/staging.cl.
struct Graph {
    Buffer buffer;
    std::size_t nodes = 0;
};

/// Vertices, and those that share an edge.
Graph upload_vertex_graph(Runtime& runtime, const JoinedMesh& mesh);

/// Facets in the tree's `order`, each with the ring around it. A facet with no ring cannot be climbed from.
Graph upload_facet_graph(Runtime& runtime, const JoinedMesh& mesh, std::span<const std::int32_t> order);

}  // namespace pointcl::sdf
