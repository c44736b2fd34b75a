#include <algorithm>
#include <optional>

#include <pointcl/morton_order.hpp>
#include <pointcl/sampling.hpp>

#include "nn/edges.hpp"
#include "nn/features.hpp"
#include "nn/pass.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {
namespace {

struct Scale {
    BallOptions ball;
    EdgeLayers layers;
};

struct Level {
    std::size_t centres = 0;
    Approximation approximation;
    std::vector<Scale> scales;
    std::size_t outputs = 0;
};

/// Its first layer is split by input. The coarse points' part is linear, so it runs before they are blended.
struct Propagation {
    Factor of_category;
    Factor of_skip;
    Factor of_coarse;
    Epilogue first;
    Layers rest;
};

/// The points that a level takes in.
struct Resolution {
    Batch batch;
    Matrix values;  ///< position|features, or the network's input.
    Matrix features;
    std::optional<MortonOrder> order;
};

class PointNet2 {
public:
    PointNet2(const Loader& loader, const PointNet2Layers& layers, const ForwardOptions& options)
        : method_(options.method), head_(loader.layers(layers.head)) {
        const bool segments = !layers.propagation.empty();
        for (const PointNet2Layers::Level& given : layers.levels) {
            Level level{given.centres, options.approximations[levels_.size()]};
            for (const PointNet2Layers::Scale& scale : given.scales) {
                const Dense& first = scale.mlp.front();
                Dense of_centre = part_of(first, 0, 3);
                for (float& weight : of_centre.weights) weight = -weight;
                const Dense of_neighbor = segments && levels_.empty()
                                              ? with_position_once(first, 0, first.inputs)
                                              : part_of(first, 0, first.inputs);
                level.scales.push_back(
                    {{scale.radius, scale.k, method_}, {loader, scale.mlp, of_neighbor, of_centre}});
                level.outputs += scale.mlp.back().outputs;
            }
            levels_.push_back(std::move(level));
        }
        global_ = loader.layers(layers.global);
        load_propagation(loader, layers.propagation, options.info.categories.size());
    }

    void operator()(const Pass& pass) const {
        Runtime& runtime = runtime_of(pass.context);
        std::vector<Resolution> resolutions{
            {pass.batch_of(pass.input.column_range(0, 3)), pass.input, pass.input}};
        for (const Level& level : levels_) resolutions.push_back(abstract(pass, level, resolutions.back()));

        Matrix values = resolutions.back().features;
        runtime.stage("gemm", [&] {
            if (!global_.empty()) {
                values = scratch_matrix(runtime, pass.clouds, global_.back().outputs());
                nn::apply(runtime, resolutions.back().values, global_, values);
            }
            for (std::size_t i = propagation_.size(); i-- > 0;)
                values = propagate(pass, i, resolutions, values);
            nn::apply(runtime, values, head_, pass.output);
            runtime.launch(runtime.kernel({"nn/rows.cl"}, "log_softmax"), pass.output.rows,
                           arguments(pass.output, pass.output.rows, pass.output.columns));
        });
    }

private:
    /// The linear map of position|input, for an input that starts with the position.
    static Dense with_position_once(const Dense& dense, std::size_t first, std::size_t count) {
        Dense part = part_of(dense, first + 3, count - 3);
        add_weights(part, part_of(dense, first, 3));
        return part;
    }

    void load_propagation(const Loader& loader, const std::vector<Mlp>& mlps, std::size_t categories) {
        for (std::size_t i = 0; i < mlps.size(); ++i) {
            const Dense& first = mlps[i].front();
            const std::size_t coarse = i + 1 < mlps.size() ? mlps[i + 1].back().outputs
                                       : global_.empty()   ? levels_.back().outputs
                                                           : global_.back().outputs();
            const std::size_t skip = first.inputs - coarse;
            const bool has_category = i == 0 && categories > 0;
            propagation_.push_back(
                {loader.weights(first, 0, has_category ? categories : 0),
                 has_category ? loader.layer(with_position_once(first, categories, skip - categories)).weights
                              : loader.weights(first, 0, skip),
                 loader.weights(first, skip, coarse), loader.epilogue(first),
                 loader.layers(std::span(mlps[i]).subspan(1))});
        }
    }

    [[nodiscard]] Resolution abstract(const Pass& pass, const Level& level, Resolution& fine) const {
        Runtime& runtime = runtime_of(pass.context);
        const Approximation& shortcuts = level.approximation;
        const std::size_t count = std::min(level.centres, fine.values.rows / pass.clouds);
        if (shortcuts.morton_sampling || shortcuts.window > 0) {
            fine.order.emplace(fine.batch, MortonOrderOptions{shortcuts.shifted});
        }
        const Array picked = fine.order && shortcuts.morton_sampling
                                 ? morton_sample(*fine.order, count)
                                 : farthest_point_sample(fine.batch, count, {.method = method_});
        const Batch centres = select(fine.batch, picked);
        const Matrix positions = matrix_of(centres.points().xyz());

        // The features start on a strip, with the position just before them.
        const Matrix room = scratch_matrix(runtime, positions.rows, strip + level.outputs);
        std::size_t column = strip;
        for (const Scale& scale : level.scales) {
            const auto k = static_cast<std::size_t>(scale.ball.k);
            const Array neighbors =
                fine.order && shortcuts.window > 0
                    ? window_ball_query(*fine.order, picked, std::max(shortcuts.window, k), scale.ball)
                    : ball_query(fine.batch, centres, scale.ball);
            apply_to_edges(runtime, scale.layers, {device_buffer(neighbors), k}, fine.values, positions,
                           room.column_range(column, scale.layers.outputs()));
            column += scale.layers.outputs();
        }
        runtime.stage("grouping", [&] { copy(runtime, positions, room.column_range(strip - 3, 3)); });
        return {centres, room.column_range(strip - 3, 3 + level.outputs),
                room.column_range(strip, level.outputs)};
    }

    [[nodiscard]] Neighbors three_nearest(const Pass& pass, const Level& level, const Resolution& fine,
                                          const Resolution& coarse) const {
        if (fine.order && level.approximation.morton_upsampling) {
            return morton_upsample(*fine.order, coarse.values.rows / pass.clouds);
        }
        return knn(coarse.batch, fine.batch, {.k = 3, .method = method_});
    }

    [[nodiscard]] Matrix propagate(const Pass& pass, std::size_t i,
                                   const std::vector<Resolution>& resolutions, const Matrix& coarse) const {
        Runtime& runtime = runtime_of(pass.context);
        const Propagation& layers = propagation_[i];
        const Matrix& skip = resolutions[i].features;
        const float slope = layers.first.negative_slope;
        const Matrix bias = layers.of_category.depth > 0
                                ? product(runtime, pass.categories, layers.of_category, {layers.first.bias})
                                : layers.first.bias;
        // The blend's weights sum to one, so the bias may go with the coarse points.
        const Matrix of_coarse = product(runtime, coarse, layers.of_coarse, {bias});
        if (i == levels_.size()) {
            return nn::apply(runtime, product(runtime, skip, layers.of_skip, {of_coarse, slope}),
                             layers.rest);
        }
        const bool has_skip = layers.of_skip.depth > 0;
        const Matrix first = has_skip ? product(runtime, skip, layers.of_skip)
                                      : scratch_matrix(runtime, skip.rows, of_coarse.columns);
        const Neighbors nearest = three_nearest(pass, levels_[i], resolutions[i], resolutions[i + 1]);
        runtime.stage("grouping", [&] { blend(runtime, of_coarse, nearest, first, {has_skip, slope}); });
        return nn::apply(runtime, first, layers.rest);
    }

    SearchMethod method_;
    std::vector<Level> levels_;
    Layers global_;
    std::vector<Propagation> propagation_;
    Layers head_;
};

}  // namespace

Forward load(const Loader& loader, const PointNet2Layers& layers, const ForwardOptions& options) {
    return PointNet2(loader, layers, options);
}

}  // namespace pointcl::nn
