#include <algorithm>
#include <map>
#include <optional>

#include <pointcl/morton_order.hpp>
#include <pointcl/sampling.hpp>

#include "nn/edges.hpp"
#include "nn/features.hpp"
#include "nn/pass.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {
namespace {

/// A (neighbour - point) + B point = A neighbour + (B - A) point.
EdgeLayers load_edge_stage(const Loader& loader, const Mlp& mlp) {
    const std::size_t width = mlp.front().inputs / 2;
    const Dense of_neighbor = part_of(mlp.front(), 0, width);
    Dense of_centre = part_of(mlp.front(), width, width);
    add_weights(of_centre, of_neighbor, -1);
    return {loader, mlp, of_neighbor, of_centre};
}

/// The graphs of one set of positions, stage after stage.
class Graphs {
public:
    Graphs(const Pass& pass, Matrix positions, const FeatureKnnOptions& search)
        : pass_(pass), positions_(std::move(positions)), search_(search) {
        search_.offsets = pass.offsets();
    }

    /// Without features, the graph is that of the positions.
    Graph next(const Approximation& shortcuts, const Matrix* features = nullptr) {
        if (search_.k == 0) return {.with_self = true};
        if (!last_ || !shortcuts.reuse) {
            last_ = shortcuts.window > 0 ? in_window(shortcuts)
                    : features           ? among(*features)
                                         : among_positions();
            is_sorted_ = false;
        }
        if (shortcuts.sorted && !is_sorted_) {
            last_ = sort_neighbors(*last_);
            is_sorted_ = true;
        }
        const std::size_t listed = last_->shape()[1];
        return {device_buffer(*last_), listed, listed == others()};
    }

private:
    [[nodiscard]] std::size_t others() const { return static_cast<std::size_t>(search_.k); }

    const Batch& batch() {
        if (!batch_) batch_ = pass_.batch_of(positions_);
        return *batch_;
    }

    /// This list holds the point itself.
    Array among_positions() { return knn(batch(), batch(), {search_.k + 1, search_.method}).indices(); }

    [[nodiscard]] Array among(const Matrix& features) const {
        Runtime& runtime = runtime_of(pass_.context);
        const Shape shape{features.rows, others()};
        const Buffer indices = runtime.scratch(byte_size(DataType::int32, shape));
        runtime.stage("search", [&] { find_nearest_rows(runtime, features, search_, indices, {}); });
        return make_array({pass_.context, DataType::int32, shape, indices});
    }

    Array in_window(const Approximation& shortcuts) {
        const auto order =
            orders_.try_emplace(shortcuts.shifted, batch(), MortonOrderOptions{shortcuts.shifted}).first;
        return window_knn(order->second, std::max(shortcuts.window, others()), {.k = search_.k}).indices();
    }

    const Pass& pass_;
    Matrix positions_;
    FeatureKnnOptions search_;
    std::optional<Batch> batch_;
    std::map<bool, MortonOrder> orders_;
    std::optional<Array> last_;
    bool is_sorted_ = false;
};

struct Transform {
    EdgeLayers edges;
    Layers points;
    Layers head;
};

class Dgcnn {
public:
    Dgcnn(const Loader& loader, const DgcnnLayers& layers, const ForwardOptions& options)
        : approximations_(options.approximations),
          search_{.k = layers.k - 1, .method = options.method, .backend = loader.backend},
          graph_channel_(layers.graph_channel),
          classifies_(options.info.task == Task::classification),
          global_(loader.layer(layers.global)) {
        if (const auto& given = layers.transform) {
            transform_.emplace(load_edge_stage(loader, given->edges), loader.layers(given->points),
                               loader.layers(given->head));
        }
        for (const Mlp& mlp : layers.stages) stages_.push_back(load_edge_stage(loader, mlp));
        head_ = loader.layers(std::span(layers.head).subspan(classifies_ ? 0 : 1));
        if (classifies_) return;

        const Dense& first = layers.head.front();
        const std::size_t joined = layers.global.inputs;
        of_global_ = loader.weights(first, 0, global_.outputs());
        of_stages_ = {loader.weights(first, first.inputs - joined, joined), loader.epilogue(first)};
        if (!layers.category) return;
        category_ = {loader.layer(*layers.category)};
        of_category_ = loader.weights(first, global_.outputs(), layers.category->outputs);
    }

    void operator()(const Pass& pass) const {
        Runtime& runtime = runtime_of(pass.context);
        Matrix features = transform_ ? transformed(pass, *transform_) : pass.input;
        Graphs graphs(pass, features.column_range(graph_channel_, 3), search_);
        const Matrix joined = scratch_matrix(runtime, features.rows, global_.weights.depth);
        std::size_t column = 0;
        for (std::size_t i = 0; i < stages_.size(); ++i) {
            const Graph graph = graphs.next(approximations_[i], i == 0 ? nullptr : &features);
            const Matrix out = joined.column_range(column, stages_[i].outputs());
            apply_to_edges(runtime, stages_[i], graph, features, features, out);
            features = out;
            column += out.columns;
        }
        runtime.stage("gemm", [&] {
            nn::apply(runtime, classifies_ ? pooled(pass, joined) : with_global(pass, joined), head_,
                      pass.output);
        });
    }

private:
    [[nodiscard]] Matrix transformed(const Pass& pass, const Transform& transform) const {
        Runtime& runtime = runtime_of(pass.context);
        const Matrix& input = pass.input;
        const Matrix edges = scratch_matrix(runtime, input.rows, transform.edges.outputs());
        apply_to_edges(runtime, transform.edges, Graphs(pass, input, search_).next(approximations_.front()),
                       input, input, edges);
        return runtime.stage("gemm", [&] {
            const Matrix maxima = scratch_matrix(runtime, pass.clouds, transform.head.front().weights.depth);
            nn::apply(runtime, edges, transform.points, maxima);
            const Matrix matrices = nn::apply(runtime, maxima, transform.head);
            Matrix out = scratch_matrix(runtime, input.rows, 3);
            runtime.launch(runtime.kernel({"nn/rows.cl"}, "transform_points"), input.rows,
                           arguments(input, input.rows, input.rows / pass.clouds, matrices, out));
            return out;
        });
    }

    /// max|mean of the global layer.
    [[nodiscard]] Matrix pooled(const Pass& pass, const Matrix& joined) const {
        Runtime& runtime = runtime_of(pass.context);
        const Matrix global = product(runtime, joined, global_.weights, global_.epilogue);
        Matrix both = scratch_matrix(runtime, pass.clouds, 2 * global.columns);
        pool(runtime, global, Pooling::maximum, both.column_range(0, global.columns));
        pool(runtime, global, Pooling::mean, both.column_range(global.columns, global.columns));
        return both;
    }

    /// The head's first layer. What all points of a cloud share acts as a bias.
    [[nodiscard]] Matrix with_global(const Pass& pass, const Matrix& joined) const {
        Runtime& runtime = runtime_of(pass.context);
        const Matrix maxima = scratch_matrix(runtime, pass.clouds, global_.outputs());
        multiply(runtime, joined, global_.weights, maxima, global_.epilogue);
        Matrix bias = product(runtime, maxima, of_global_, {of_stages_.epilogue.bias});
        if (!category_.empty()) {
            bias = product(runtime, nn::apply(runtime, pass.categories, category_), of_category_, {bias});
        }
        return product(runtime, joined, of_stages_.weights, {bias, of_stages_.epilogue.negative_slope});
    }

    std::vector<Approximation> approximations_;
    FeatureKnnOptions search_;
    std::size_t graph_channel_;
    bool classifies_;
    std::optional<Transform> transform_;
    std::vector<EdgeLayers> stages_;
    Layer global_;
    Layers category_;
    // A segmenter's first layer of the head, split by input.
    Factor of_global_;
    Factor of_category_;
    Layer of_stages_;
    Layers head_;
};

}  // namespace

Forward load(const Loader& loader, const DgcnnLayers& layers, const ForwardOptions& options) {
    return Dgcnn(loader, layers, options);
}

}  // namespace pointcl::nn
