#pragma once

#include "nn/dense.hpp"

namespace pointcl::nn {

/// The neighbours of each centre. See kernels/nn/edges.cl.
struct Graph {
    Buffer neighbors;  ///< int32 [centres, listed]
    std::size_t listed = 0;
    bool with_self = false;
};

/// Layers on the edges of a graph. The first is split into a term of the neighbour and one of the centre.
struct EdgeLayers {
    Layer of_neighbor;
    Layer of_centre;
    float first_slope = 1;
    Layers rest;

    /// The two terms stand for the weights of the first layer of `mlp`.
    EdgeLayers(const Loader& loader, const Mlp& mlp, const Dense& neighbor_term, Dense centre_term);

    [[nodiscard]] std::size_t outputs() const { return (rest.empty() ? of_centre : rest.back()).outputs(); }
};

/// For each centre, the maximum of the layers over its edges.
void apply_to_edges(Runtime& runtime, const EdgeLayers& layers, const Graph& graph, const Matrix& points,
                    const Matrix& centres, const Matrix& out);

}  // namespace pointcl::nn
