#include <algorithm>
#include <cstdint>
#include <numeric>

#include <pointcl/network.hpp>

#include "core/fail.hpp"
#include "nn/graph/graph.hpp"
#include "nn/model/in_quotes.hpp"

namespace pointcl {
namespace nn {
namespace {

constexpr std::int64_t max_distance = 1 << 30;

/// Along one axis: the input sites that can matter to a site, counted from that site's own place among them.
struct Span {
    std::int64_t low = 0;
    std::int64_t high = 0;

    [[nodiscard]] Span with(const Span& other) const {
        return {std::min(low, other.low), std::max(high, other.high)};
    }
    Span operator+(const Span& other) const { return {low + other.low, high + other.high}; }
};

/// A set of sites along one axis. Its site i has its place at the input's i * pitch.
struct Level {
    std::int64_t pitch = 1;
    Span activity;  ///< What decides whether a site is active.
};

Span taps_of(const SiteGrid& grid, const Filter& filter, std::size_t axis, std::int64_t pitch) {
    const int size = filter.size[axis];
    const int centre =
        grid.lattice == Lattice::cubic ? size / 2 : (size - 1) / static_cast<int>(grid.dimensions + 1);
    const std::int64_t dilation = filter.dilation[axis];
    const std::int64_t first =
        filter.sites == OutputSites::submanifold ? -centre * dilation : -filter.padding[axis];
    return {first * pitch, (first + (size - 1) * dilation) * pitch};
}

Level level_after(const Level& input, const Filter& filter, std::size_t axis, const Span& taps) {
    if (filter.sites == OutputSites::submanifold) return input;
    const std::int64_t pitch = input.pitch * filter.stride[axis];
    return {pitch,
            input.activity + (filter.sites == OutputSites::floored ? Span{0, pitch - input.pitch} : taps)};
}

void widen_along(const SparseGraph& graph, const SiteGrid& grid, std::size_t axis, ReceptiveField& field) {
    using enum SparseGraph::Kind;
    std::vector<Level> levels(graph.rules.size() + 1);
    std::vector<Span> spans(1);
    for (const SparseGraph::Layer& layer : graph.layers) {
        Span span = spans[layer.inputs[0]];
        for (const std::size_t input : layer.inputs) span = span.with(spans[input]);
        if (layer.kind == convolution || layer.kind == max_pool || layer.kind == inverse) {
            // Fractional pooling has no way back to the input's sites, so no segmenter holds it.
            const auto& filter = std::get<Filter>(graph.rules[layer.rules].filter);
            const Level input = levels[graph.rules[layer.rules].sites];
            const Span taps = taps_of(grid, filter, axis, input.pitch);
            if (layer.kind != inverse) levels[layer.sites] = level_after(input, filter, axis, taps);
            span = span + (layer.kind == inverse ? Span{-taps.high, -taps.low} : taps);
        }
        const Level& level = levels[layer.sites];
        spans.push_back(span.with(level.activity));
        const std::int64_t period =
            std::lcm(std::int64_t{field.period}, std::min(level.pitch, max_distance + 1));
        if (std::max({period, -spans.back().low, spans.back().high}) > max_distance)
            fail(ErrorCode::unsupported, "receptive_field: layer {} sees farther than {} sites",
                 in_quotes(layer.name), max_distance);
        field.period = static_cast<int>(period);
    }
    field.reach =
        std::max({field.reach, static_cast<int>(-spans.back().low), static_cast<int>(spans.back().high)});
}

}  // namespace
}  // namespace nn

ReceptiveField receptive_field(const Model& model) {
    const nn::SparseGraph& graph = nn::graph_of(model, "receptive_field");
    if (model.info().task == Task::classification)
        fail(ErrorCode::invalid_argument,
             "receptive_field: this needs a segmenter; a classifier sees all of its input");
    const SiteGrid& grid = model.info().sparse->grid;
    ReceptiveField field;
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) nn::widen_along(graph, grid, axis, field);
    return field;
}

}  // namespace pointcl
