#include "nn/edges.hpp"

#include <algorithm>

#include "runtime/paced_launches.hpp"

namespace pointcl::nn {
namespace {

constexpr std::string_view gather_file = "nn/gather.cl";

/// Three ways from the first layer's two terms to the maximum.
struct EdgeWork {
    Runtime& runtime;
    const EdgeLayers& layers;
    const Graph& graph;
    Matrix of_neighbor;
    Matrix of_centre;
    const Matrix& out;

    [[nodiscard]] std::size_t edges() const { return graph.listed + (graph.with_self ? 1 : 0); }

    void lone_layer() const {
        launch_strips(runtime, {gather_file}, "max_of_edges", out,
                      arguments(graph.neighbors, graph.listed, graph.with_self, of_neighbor, of_centre,
                                layers.first_slope, out.rows, out.columns, out));
    }

    static constexpr std::size_t fused_rows = 48;

    [[nodiscard]] Layer middle() const { return layers.rest.size() == 2 ? layers.rest.front() : Layer{}; }

    [[nodiscard]] std::size_t fused_bytes() const {
        const std::size_t width = round_up(of_centre.columns, strip) + round_up(middle().outputs(), strip);
        return (fused_rows * width + round_up(out.columns, strip)) * sizeof(float);
    }

    [[nodiscard]] bool can_fuse() const {
        return runtime.tuning().lanes > 1 && !runtime.quirks().cuts_long_loops &&
               layers.of_centre.weights.backend == GemmBackend::tiled && layers.rest.size() <= 2 &&
               fused_bytes() <= runtime.local_memory();
    }

    void fused() const {
        const Kernel kernel = runtime.kernel({"nn/edge_layers.cl"}, "edge_layers", 1);
        const Layer second = middle();
        const Layer& last = layers.rest.back();
        std::size_t products = 0;
        for (const Layer& layer : layers.rest) products += edges() * layer.weights.depth * layer.outputs();
        const Pace pace{blocks_in_first_launch(products), out.rows};
        paced_launches(runtime, out.rows, pace, [&](std::size_t begin, std::size_t end) {
            runtime.launch(
                kernel, end - begin,
                arguments(begin, graph.neighbors, graph.listed, graph.with_self, of_neighbor, of_centre,
                          of_centre.columns, layers.first_slope, second.weights.values.buffer,
                          second.epilogue.bias.buffer, second.outputs(), second.epilogue.negative_slope,
                          last.weights.values.buffer, last.epilogue.bias.buffer, last.outputs(),
                          last.epilogue.negative_slope, fused_rows, LocalMemory{fused_bytes()}, out));
        });
    }

    /// The edges of some centres at a time become the rows of a matrix.
    void gathered() const {
        std::size_t width = of_centre.columns;
        for (const Layer& layer : layers.rest) width = std::max(width, layer.outputs());
        const std::size_t bytes = std::min<std::size_t>(64 << 20, runtime.free_memory() / 8);
        const std::size_t piece = std::max<std::size_t>(bytes / (edges() * width * sizeof(float)), 1);
        for (std::size_t first = 0; first < out.rows; first += piece) {
            const std::size_t count = std::min(piece, out.rows - first);
            const Matrix rows = scratch_matrix(runtime, count * edges(), of_centre.columns);
            runtime.stage("grouping", [&] {
                launch_strips(runtime, {gather_file}, "gather_edges", rows,
                              arguments(graph.neighbors, graph.listed, graph.with_self, first, of_neighbor,
                                        of_centre, layers.first_slope, rows.rows, rows.columns, rows));
            });
            nn::apply(runtime, rows, layers.rest, out.row_range(first, count));
        }
    }
};

}  // namespace

EdgeLayers::EdgeLayers(const Loader& loader, const Mlp& mlp, const Dense& neighbor_term, Dense centre_term)
    : of_neighbor(loader.layer(neighbor_term)),
      first_slope(mlp.front().negative_slope),
      rest(loader.layers(std::span(mlp).subspan(1))) {
    centre_term.bias = mlp.front().bias;
    of_centre = loader.layer(centre_term);
}

void apply_to_edges(Runtime& runtime, const EdgeLayers& layers, const Graph& graph, const Matrix& points,
                    const Matrix& centres, const Matrix& out) {
    runtime.stage("gemm", [&] {
        const EdgeWork work{runtime,
                            layers,
                            graph,
                            product(runtime, points, layers.of_neighbor.weights),
                            product(runtime, centres, layers.of_centre.weights, layers.of_centre.epilogue),
                            out};
        if (layers.rest.empty()) {
            runtime.stage("grouping", [&] { work.lone_layer(); });
        } else if (work.can_fuse()) {
            work.fused();
        } else {
            work.gathered();
        }
    });
}

}  // namespace pointcl::nn
