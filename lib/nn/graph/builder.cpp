#include "nn/graph/builder.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "nn/model/checkpoint.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/value.hpp"
#include "nn/sparse/rules.hpp"

namespace pointcl::nn {
namespace {

using Kind = SparseGraph::Kind;
constexpr ErrorCode invalid = ErrorCode::invalid_argument;

bool all_are(const PerAxis& values, int wanted) {
    return std::ranges::all_of(values, [&](int value) { return value == wanted; });
}

void require_width(std::size_t channels) {
    if (channels == 0 || channels > max_width)
        fail(invalid, "it must have from 1 to {} channels, not {}", max_width, channels);
}

}  // namespace

void require_exact_cover(const SiteGrid& grid, const Filter& filter) {
    if (filter.sites != OutputSites::reached || !all_are(filter.padding, 0))
        fail(invalid, "a network with a ground state has no padding, and no submanifold or floored layer");
    for (std::size_t axis = 0; axis < grid.size.size(); ++axis) {
        const int span = (filter.size[axis] - 1) * filter.dilation[axis] + 1;
        const int stride = filter.stride[axis];
        if (grid.size[axis] >= span && (grid.size[axis] - span) % stride == 0) continue;
        fail(invalid,
             "a size of {} does not fit it: a filter of {} with stride {} takes {}, {}, {} and so on",
             grid.size[axis], span, stride, span, span + stride, span + 2 * stride);
    }
}

GraphBuilder::GraphBuilder(const SiteGrid& grid, std::size_t channels, bool has_ground)
    : graph_{.input_channels = channels, .has_ground = has_ground}, grids_{grid} {
    in_layer("'input'", [&] {
        require_width(channels);
        grids_[0] = checked_grid(grid);
    });
}

std::size_t GraphBuilder::channels(std::size_t value) const {
    return value ? graph_.layers[value - 1].channels : graph_.input_channels;
}

std::size_t GraphBuilder::sites(std::size_t value) const {
    return value ? graph_.layers[value - 1].sites : 0;
}

std::string GraphBuilder::label(std::size_t value) const {
    return in_quotes(value ? graph_.layers[value - 1].name : "input");
}

const SiteGrid& GraphBuilder::grid(std::size_t value) const {
    return grids_[sites(value)];
}

std::size_t GraphBuilder::taps(const Layer& layer) const {
    return layer.kind == Kind::linear ? 1 : graph_.rules[layer.rules].taps;
}

PerAxis GraphBuilder::spread(const PerAxis& values, std::string_view what) const {
    const std::size_t dimensions = grids_[0].dimensions;
    if (values.size() != 1 && values.size() != dimensions)
        fail(invalid, "its {} must be one number or {}, not {}", what, dimensions, values.size());
    return values.size() == 1 ? PerAxis(dimensions, values[0]) : values;
}

Filter GraphBuilder::spread(const Filter& filter) const {
    const auto bounded = [&](const PerAxis& values, std::string_view what, int least) {
        for (const int value : values) {
            if (value < least || value > max_extent)
                fail(invalid, "its {} must be from {} to {}, not {}", what, least, max_extent, value);
        }
        return spread(values, what);
    };
    return {bounded(filter.size, "size", 1), bounded(filter.stride, "stride", 1),
            bounded(filter.sites == OutputSites::submanifold ? PerAxis{0} : filter.padding, "padding", 0),
            bounded(filter.dilation, "dilation", 1), filter.sites};
}

Filter GraphBuilder::filter_behind(std::size_t value) const {
    const Filter* filter =
        sites(value) ? std::get_if<Filter>(&graph_.rules[sites(value) - 1].filter) : nullptr;
    if (!filter || graph_.has_ground)
        fail(invalid, "it has nothing to undo: {}",
             graph_.has_ground ? "a network with a ground state has no inverse layer"
             : sites(value)    ? "fractional pooling has no inverse"
                               : label(value) + " lies on the input's sites");
    return *filter;
}

std::size_t GraphBuilder::add_rules(const SparseGraph::Rules& rules, SiteGrid grid, std::size_t output_set) {
    graph_.rules.push_back(rules);
    grids_.push_back(std::move(grid));
    output_sets_.push_back(output_set);
    return graph_.rules.size() - 1;
}

std::size_t GraphBuilder::rules_for(std::size_t set, const Filter& filter) {
    if (graph_.has_ground) require_exact_cover(grids_[set], filter);
    std::size_t output_set = filter.sites == OutputSites::submanifold ? set : grids_.size();
    for (std::size_t i = 0; i < graph_.rules.size(); ++i) {
        const Filter* other = std::get_if<Filter>(&graph_.rules[i].filter);
        if (!other || graph_.rules[i].sites != set) continue;
        if (*other == filter) return i;
        if (filter.sites == OutputSites::floored && other->sites == filter.sites &&
            other->stride == filter.stride)
            output_set = output_sets_[i];
    }
    const std::size_t taps = count_taps(grids_[set], filter);
    return add_rules({set, filter, taps}, output_grid(grids_[set], filter), output_set);
}

GraphBuilder::Layer& GraphBuilder::append(Layer layer) {
    if (last() == max_layers) fail(ErrorCode::unsupported, "a network has at most {} layers", max_layers);
    if (last() > 0 && graph_.layers.back().kind == Kind::output)
        fail(invalid, "nothing can follow the output, {}", label(last()));
    if (!is_name(layer.name)) fail(invalid, "{} must be {}", in_quotes(layer.name), name_rule);
    if (layer.name == "input" || !names_.insert(layer.name).second)
        fail(invalid, "the name {} is taken", in_quotes(layer.name));
    require_width(layer.channels);
    if (layer.kind == Kind::batch_norm) weights_ += 4 * layer.channels;
    if (layer.kind == Kind::convolution || layer.kind == Kind::inverse || layer.kind == Kind::linear)
        weights_ += (taps(layer) * channels(layer.inputs[0]) + 1) * layer.channels;
    if (weights_ > max_weights)
        fail(ErrorCode::unsupported, "it takes the network past the limit of {} weights", max_weights);
    return graph_.layers.emplace_back(std::move(layer));
}

GraphBuilder::Layer& GraphBuilder::convolution(const std::string& name, std::size_t input,
                                               const Filter& filter, std::size_t channels) {
    const Filter full = spread(filter);
    if (all_are(full.size, 1) && all_are(full.stride, 1) && all_are(full.padding, 0))
        return append({name, Kind::linear, {input}, channels, sites(input)});
    const std::size_t rules = rules_for(sites(input), full);
    return append({name, Kind::convolution, {input}, channels, output_sets_[rules], rules});
}

GraphBuilder::Layer& GraphBuilder::inverse(const std::string& name, std::size_t input, const Filter& filter,
                                           std::size_t channels) {
    const Filter full = spread(filter);
    if (const PerAxis stride = filter_behind(input).stride; full.stride != stride)
        fail(invalid, "its stride must be the one that made the sites of {}, {}", label(input),
             fmt::join(stride, " x "));
    const std::size_t set = graph_.rules[sites(input) - 1].sites;
    const std::size_t rules = rules_for(set, full);
    if (output_sets_[rules] != sites(input))
        fail(invalid, "its filter must be the one that made the sites of {}", label(input));
    return append({name, Kind::inverse, {input}, channels, set, rules});
}

void GraphBuilder::max_pool(const std::string& name, std::size_t input, const Filter& filter) {
    const std::size_t rules = rules_for(sites(input), spread(filter));
    append({name, Kind::max_pool, {input}, channels(input), output_sets_[rules], rules});
}

void GraphBuilder::fractional_pool(const std::string& name, std::size_t input, const PerAxis& output_size) {
    const FractionalFilter filter{spread(output_size, "output size")};
    const std::size_t taps = std::size_t{1} << filter.output_size.size();
    const std::size_t rules =
        add_rules({sites(input), filter, taps}, output_grid(grid(input), filter), grids_.size());
    append({name, Kind::max_pool, {input}, channels(input), output_sets_[rules], rules});
}

GraphBuilder::Layer& GraphBuilder::batch_norm(const std::string& name, std::size_t input, float eps) {
    Layer& layer = append({name, Kind::batch_norm, {input}, channels(input), sites(input)});
    layer.eps = eps;
    layer.weights = layer.variance = std::vector<float>(layer.channels, 1);
    layer.bias = layer.mean = std::vector<float>(layer.channels, 0);
    return layer;
}

void GraphBuilder::activation(const std::string& name, std::size_t input, float negative_slope) {
    append({name, Kind::activation, {input}, channels(input), sites(input)}).negative_slope = negative_slope;
}

void GraphBuilder::require_same_sites(const std::vector<std::size_t>& inputs) const {
    std::set<std::size_t> seen;
    for (const std::size_t input : inputs) {
        if (!seen.insert(input).second) fail(invalid, "it reads {} twice", label(input));
        if (sites(input) != sites(inputs[0]))
            fail(invalid, "{} and {} lie on different sites", label(inputs[0]), label(input));
    }
}

void GraphBuilder::add(const std::string& name, const std::vector<std::size_t>& inputs) {
    if (inputs.size() != 2) fail(invalid, "a sum takes two values, not {}", inputs.size());
    require_same_sites(inputs);
    if (channels(inputs[0]) != channels(inputs[1]))
        fail(invalid, "it cannot add the {} channels of {} and the {} of {}", channels(inputs[0]),
             label(inputs[0]), channels(inputs[1]), label(inputs[1]));
    append({name, Kind::add, inputs, channels(inputs[0]), sites(inputs[0])});
}

void GraphBuilder::join(const std::string& name, const std::vector<std::size_t>& inputs) {
    if (inputs.size() < 2) fail(invalid, "a join takes two values or more");
    require_same_sites(inputs);
    std::size_t width = 0;
    for (const std::size_t input : inputs) width += channels(input);
    append({name, Kind::join, inputs, width, sites(inputs[0])});
}

void GraphBuilder::output(const std::string& name, std::size_t input) {
    const PerAxis& size = grid(input).size;
    if (size.empty()) fail(invalid, "a classifier's input needs a size");
    if (!all_are(size, 1))
        fail(invalid, "it needs a grid of one site, and that of {} is {}", label(input),
             fmt::join(size, " x "));
    append({name, Kind::output, {input}, channels(input), sites(input)});
}

SparseGraph GraphBuilder::finish() && {
    std::vector<bool> is_read(last());
    for (const Layer& layer : graph_.layers)
        for (const std::size_t input : layer.inputs) is_read[input] = true;
    for (std::size_t value = 0; value < last(); ++value)
        if (!is_read[value]) fail(invalid, "layer {}: no later layer reads its result", label(value));
    if (task_of(graph_) != Task::classification && sites(last()) != 0)
        fail(invalid, "layer {}: the last layer must lie on the input's sites, or be a classifier's output",
             label(last()));
    return std::move(graph_);
}

Task task_of(const SparseGraph& graph) {
    return graph.layers.back().kind == Kind::output ? Task::classification : Task::semantic_segmentation;
}

}  // namespace pointcl::nn
