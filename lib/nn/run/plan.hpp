#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "nn/graph/graph.hpp"

namespace pointcl::nn {

/// Layers that run as one: a convolution, a batch norm, an addition and an activation, in that order and each
/// optional. Or a layer of another kind, alone.
struct Step {
    std::size_t layer = 0;  ///< The first.
    std::vector<std::size_t> inputs;
    std::optional<std::size_t> norm;      ///< A layer.
    std::optional<std::size_t> residual;  ///< A value.
    float negative_slope = 1;
    std::size_t result = 0;
    std::vector<std::size_t> last_uses;  ///< The values that no later step reads.
};

/// The columns of a join's result in which one of its parts is made, so that it needs no copy.
struct Home {
    std::size_t join = 0;  ///< A value.
    std::size_t column = 0;
};

/// How a sparse network runs, in inference and in training.
class Plan {
public:
    Plan(const Model& model, std::string_view operation);

    [[nodiscard]] const Model& model() const { return model_; }
    [[nodiscard]] const SparseGraph& graph() const { return *graph_; }
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    [[nodiscard]] const std::optional<Home>& home(std::size_t value) const { return homes_[value]; }

    [[nodiscard]] const SparseGraph::Layer& layer(const Step& step) const {
        return graph_->layers[step.layer];
    }
    [[nodiscard]] std::size_t output() const { return graph_->layers.size(); }
    [[nodiscard]] std::size_t channels(std::size_t value) const;
    /// The set of sites that a value lies on.
    [[nodiscard]] std::size_t sites(std::size_t value) const;
    /// Of a layer with weights.
    [[nodiscard]] std::size_t taps(const SparseGraph::Layer& layer) const;

private:
    Model model_;
    const SparseGraph* graph_;
    std::vector<Step> steps_;
    std::vector<std::optional<Home>> homes_;
};

/// Whether the layer multiplies by a matrix of weights.
bool convolves(const SparseGraph::Layer& layer);

bool reads_rules(const SparseGraph::Layer& layer);

}  // namespace pointcl::nn
