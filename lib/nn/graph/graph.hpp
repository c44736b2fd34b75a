#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <pointcl/model.hpp>
#include <pointcl/sites.hpp>

namespace pointcl::nn {

/// A sparse network on the host. It has been checked: widths, grids and sites agree, which the device code
/// relies on. Value 0 is the network's input, value i + 1 is layer i's result, and the last is the output.
struct SparseGraph {
    /// One rule book, which layers share. Site set 0 is the input's, and set i + 1 is the output of rule book
    /// i; that of a submanifold one is never named, since it equals its input. Floored rule books
    /// with one input and one stride have equal outputs, and layers name the first one's.
    struct Rules {
        std::size_t sites = 0;                          ///< The set that it reads.
        std::variant<Filter, FractionalFilter> filter;  ///< The seed is that of the pass, mixed with i.
        std::size_t taps = 0;
    };

    enum class Kind {
        convolution,  ///< On `rules`.
        inverse,      ///< A convolution on the inverse of `rules`.
        linear,       ///< A convolution whose filter is one site.
        max_pool,     ///< On `rules`, plain or fractional.
        batch_norm,
        activation,
        add,    ///< Of two values.
        join,   ///< The channels of two or more values, side by side.
        output  ///< A classifier's last: a row for each cloud, from its one site or else the ground state.
    };

    struct Layer {
        std::string name;
        Kind kind = Kind::convolution;
        std::vector<std::size_t> inputs;  ///< Earlier values.
        std::size_t channels = 0;         ///< Of its result.
        std::size_t sites = 0;            ///< The set that its result lies on.
        std::size_t rules = 0;
        float negative_slope = 0;  ///< An activation's.
        float eps = 1e-5F;         ///< A batch norm's.

        std::vector<float> weights;  ///< [taps, inputs, outputs], or a batch norm's scale.
        std::vector<float> bias;     ///< A convolution may have none.
        std::vector<float> mean;     ///< A batch norm's running statistics.
        std::vector<float> variance;
    };

    std::size_t input_channels = 0;
    /// The paper's networks: every value has a ground state, from zeros at the input. Their filters are
    /// `reached` and unpadded, and none is inverse.
    bool has_ground = false;
    std::vector<Rules> rules;
    std::vector<Layer> layers;
};

/// Throws unless a filter covers the grid exactly, as in a network with a ground state. Both have a value for
/// each axis. The caller adds the layer's name.
void require_exact_cover(const SiteGrid& grid, const Filter& filter);

/// Throws, naming the operation, unless the model is sparse.
const SparseGraph& graph_of(const Model& model, std::string_view operation);

Model sparse_model(ModelInfo info, SparseGraph graph);

/// The same model with other weights: `graph` is its own, changed.
Model with_graph(const Model& model, SparseGraph graph);

/// What a checkpoint holds beside its model. Model's constructor passes over both.
struct TrainingState {
    std::string description;                            ///< The metadata key "pointcl-training".
    std::map<std::string, std::vector<float>> tensors;  ///< Their names in the file start with "training.".
};

void save_checkpoint(const Model& model, const TrainingState& state, const std::filesystem::path& file);
TrainingState read_training_state(const std::filesystem::path& file);

}  // namespace pointcl::nn
