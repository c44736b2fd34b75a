#pragma once

#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include <pointcl/model.hpp>

#include "nn/graph/graph.hpp"
#include "runtime/access.hpp"

/// A model's layers on the host. Their widths agree with each other, which the device code relies on.
namespace pointcl::nn {

/// A linear layer with its batch norm folded in, and its activation.
struct Dense {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::vector<float> weights;  ///< [outputs, inputs]
    std::vector<float> bias;     ///< [outputs]
    float negative_slope = 1;    ///< 0 is ReLU, and 1 is no activation.
};

using Mlp = std::vector<Dense>;

/// A classifier's features are the input channels after the position. A segmenter's are all of them.
struct PointNet2Layers {
    struct Scale {
        double radius = 0;
        int k = 0;
        Mlp mlp;  ///< Takes offset|features; the loader reorders those stored the other way round.
    };
    struct Level {
        std::size_t centres = 0;
        std::vector<Scale> scales;
    };

    std::vector<Level> levels;
    Mlp global;  ///< The group-all level on position|features, which follows the others. May be empty.
    /// A segmenter's way back. Entry i arrives at the points that level i took in, and takes
    /// skip|interpolated; `global` counts as the last level. Entry 0 has no skip, except in a part segmenter:
    /// category|position|input.
    std::vector<Mlp> propagation;
    Mlp head;
};

/// The first layer of each edge stage takes (neighbour - point)|point.
struct DgcnnLayers {
    struct Transform {
        Mlp edges;
        Mlp points;
        Mlp head;  ///< Gives a row-major 3 x 3 matrix. The input then has three channels.
    };

    int k = 0;                      ///< It counts the point itself.
    std::size_t graph_channel = 0;  ///< The first of the three channels that the first graph is found in.
    std::optional<Transform> transform;
    std::vector<Mlp> stages;
    Dense global;                   ///< On the stages' results, joined.
    std::optional<Dense> category;  ///< On the one-hot category of a part segmenter.
    /// A classifier's takes max|mean of `global`, and a segmenter's takes max|category|stages.
    Mlp head;
};

/// Throws unless each can apply to its layer of the model.
void require_valid_approximations(const ModelInfo& info, const std::vector<Approximation>& approximations);

}  // namespace pointcl::nn

namespace pointcl {

struct Model::Impl {
    ModelInfo info;
    std::variant<nn::PointNet2Layers, nn::DgcnnLayers, nn::SparseGraph> layers;
};

}  // namespace pointcl
