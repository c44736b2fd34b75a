#include <algorithm>

#include <fmt/ranges.h>

#include "nn/run/sparse_network.hpp"

namespace pointcl::nn {
namespace {

using Kind = SparseGraph::Kind;

/// "3", or "3x3x1" if the axes differ.
std::string text_of(const PerAxis& values) {
    const bool is_uniform = std::ranges::adjacent_find(values, std::not_equal_to{}) == values.end();
    return is_uniform ? std::to_string(values.front()) : fmt::format("{}", fmt::join(values, "x"));
}

std::string kind_on_rules(Kind kind, const SparseGraph::Rules& rules) {
    const auto* filter = std::get_if<Filter>(&rules.filter);
    if (!filter) return "fractional max pool";
    const std::string_view name = kind == Kind::max_pool                      ? "max pool"
                                  : kind == Kind::inverse                     ? "inverse"
                                  : filter->sites == OutputSites::submanifold ? "submanifold"
                                                                              : "convolution";
    const std::string stride = text_of(filter->stride);
    return fmt::format("{} {}{}", name, text_of(filter->size), stride == "1" ? "" : "/" + stride);
}

std::string kind_of(const SparseGraph& graph, const SparseGraph::Layer& layer) {
    switch (layer.kind) {
        case Kind::linear:
            return "linear";
        case Kind::batch_norm:
            return "batch norm";
        case Kind::activation:
            return layer.negative_slope == 0 ? "relu" : "leaky relu";
        case Kind::add:
            return "add";
        case Kind::join:
            return "join";
        case Kind::output:
            return "output";
        default:
            return kind_on_rules(layer.kind, graph.rules[layer.rules]);
    }
}

}  // namespace

std::vector<LayerSummary> summarize(const SparseSetup& setup, const Sites& sites, std::uint64_t seed) {
    constexpr std::string_view operation = "summarize";
    const Plan& plan = setup.plan;
    require_sites(setup.context, plan, sites, operation);
    Runtime& runtime = runtime_of(setup.context);
    return runtime.stage(operation, [&] {
        const RuleBooks books(runtime, plan, sites, seed, operation);
        std::vector<LayerSummary> summaries;
        for (const SparseGraph::Layer& layer : plan.graph().layers) {
            const Sites& output = books.sites(layer.sites);
            LayerSummary& summary = summaries.emplace_back(layer.name, kind_of(plan.graph(), layer),
                                                           output.grid().size, layer.channels, output.size());
            if (!convolves(layer)) continue;
            const std::uint64_t each_tap = plan.channels(layer.inputs.front()) * layer.channels;
            summary.operations = summary.sites * plan.taps(layer) * each_tap;
            summary.useful_operations =
                reads_rules(layer) ? books.of(layer).pairs() * each_tap : summary.operations;
        }
        return summaries;
    });
}

}  // namespace pointcl::nn
