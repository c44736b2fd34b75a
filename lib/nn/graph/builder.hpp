#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "core/fail.hpp"
#include "nn/graph/graph.hpp"

namespace pointcl::nn {

/// Puts a layer's label before the errors of an action.
template <class Action>
void in_layer(const std::string& label, const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        fail(error.code(), "layer {}: {}", label, error.what());
    }
}

/// The only way to a SparseGraph: it checks each layer as it comes, and shares rule books. The caller fills
/// in the weights, and names the layer in errors. A returned layer is valid until the next is added.
class GraphBuilder {
public:
    using Layer = SparseGraph::Layer;

    static constexpr std::size_t max_layers = 2048;
    /// With a checkpoint's two moments of each, they stay within what a file may hold.
    static constexpr std::size_t max_weights = std::size_t{1} << 27;
    /// Of a filter's size, stride, padding and dilation.
    static constexpr int max_extent = 1024;

    GraphBuilder(const SiteGrid& grid, std::size_t channels, bool has_ground);

    [[nodiscard]] std::size_t last() const { return graph_.layers.size(); }  ///< The newest value.
    [[nodiscard]] std::size_t channels(std::size_t value) const;
    [[nodiscard]] const SiteGrid& grid(std::size_t value) const;
    [[nodiscard]] std::size_t taps(const Layer& layer) const;

    /// A value for each axis.
    [[nodiscard]] PerAxis spread(const PerAxis& values, std::string_view what) const;

    /// The filter that made a value's sites, which an inverse convolution undoes.
    [[nodiscard]] Filter filter_behind(std::size_t value) const;

    /// One that reads a single site in place becomes a linear layer.
    Layer& convolution(const std::string& name, std::size_t input, const Filter& filter,
                       std::size_t channels);
    /// The filter is the one behind the input or, if that is floored, any floored one of that stride.
    Layer& inverse(const std::string& name, std::size_t input, const Filter& filter, std::size_t channels);
    void max_pool(const std::string& name, std::size_t input, const Filter& filter);
    void fractional_pool(const std::string& name, std::size_t input, const PerAxis& output_size);
    /// It starts as the identity.
    Layer& batch_norm(const std::string& name, std::size_t input, float eps);
    void activation(const std::string& name, std::size_t input, float negative_slope);
    void add(const std::string& name, const std::vector<std::size_t>& inputs);
    void join(const std::string& name, const std::vector<std::size_t>& inputs);
    void output(const std::string& name, std::size_t input);

    /// Checks the graph as a whole. These errors name their layer.
    SparseGraph finish() &&;

private:
    [[nodiscard]] std::size_t sites(std::size_t value) const;
    [[nodiscard]] std::string label(std::size_t value) const;
    [[nodiscard]] Filter spread(const Filter& filter) const;
    void require_same_sites(const std::vector<std::size_t>& inputs) const;

    std::size_t rules_for(std::size_t set, const Filter& filter);
    std::size_t add_rules(const SparseGraph::Rules& rules, SiteGrid grid, std::size_t output_set);
    Layer& append(Layer layer);

    SparseGraph graph_;
    std::vector<SiteGrid> grids_;           ///< Of each site set.
    std::vector<std::size_t> output_sets_;  ///< Of each rule book.
    std::set<std::string> names_;
    std::size_t weights_ = 0;
};

/// A model's ModelInfo::task, from its last layer.
Task task_of(const SparseGraph& graph);

}  // namespace pointcl::nn
