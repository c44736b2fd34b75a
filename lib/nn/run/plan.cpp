#include "nn/run/plan.hpp"

#include <algorithm>

#include "primitives/matrix.hpp"

namespace pointcl::nn {
namespace {

using Kind = SparseGraph::Kind;

/// A kind's place within a step. A layer joins the step before it if its place is later.
int place_of(Kind kind) {
    switch (kind) {
        case Kind::convolution:
        case Kind::inverse:
        case Kind::linear:
            return 0;
        case Kind::batch_norm:
            return 1;
        case Kind::add:
            return 2;
        case Kind::activation:
            return 3;
        default:
            return -1;
    }
}

std::vector<Step> fuse_layers(const SparseGraph& graph) {
    std::vector<std::size_t> readers(graph.layers.size() + 1);
    for (const SparseGraph::Layer& layer : graph.layers)
        for (const std::size_t input : layer.inputs) ++readers[input];

    // A step runs where its last layer stands, since only then is its residual sure to be there.
    std::vector<std::optional<Step>> step_of_value(readers.size());
    for (std::size_t index = 0; index < graph.layers.size(); ++index) {
        const SparseGraph::Layer& layer = graph.layers[index];
        std::size_t extended = 0;
        for (const std::size_t input : layer.inputs) {
            const int before = input == 0 ? -1 : place_of(graph.layers[input - 1].kind);
            if (readers[input] == 1 && before >= 0 && before < place_of(layer.kind))
                extended = std::max(extended, input);
        }
        Step step = std::exchange(step_of_value[extended], {}).value_or(Step{index, layer.inputs});
        if (layer.kind == Kind::batch_norm) step.norm = index;
        if (layer.kind == Kind::activation) step.negative_slope = layer.negative_slope;
        if (layer.kind == Kind::add) {
            step.residual = layer.inputs[extended > 0 && extended == layer.inputs[1] ? 0 : 1];
            step.inputs.resize(1);
        }
        step.result = index + 1;
        step_of_value[step.result] = std::move(step);
    }

    std::vector<Step> steps;
    for (std::optional<Step>& step : step_of_value)
        if (step) steps.push_back(std::move(*step));
    return steps;
}

void mark_last_uses(std::vector<Step>& steps, std::size_t output) {
    std::vector<bool> is_read_later(output + 1);
    is_read_later[output] = true;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        std::vector<std::size_t> touched = step->inputs;
        touched.push_back(step->result);
        if (step->residual) touched.push_back(*step->residual);
        for (const std::size_t value : touched) {
            if (!is_read_later[value]) step->last_uses.push_back(value);
            is_read_later[value] = true;
        }
    }
}

}  // namespace

bool convolves(const SparseGraph::Layer& layer) {
    return place_of(layer.kind) == 0;
}

bool reads_rules(const SparseGraph::Layer& layer) {
    return layer.kind == Kind::convolution || layer.kind == Kind::inverse || layer.kind == Kind::max_pool;
}

Plan::Plan(const Model& model, std::string_view operation)
    : model_(model),
      graph_(&graph_of(model_, operation)),
      steps_(fuse_layers(*graph_)),
      homes_(output() + 1) {
    mark_last_uses(steps_, output());
    // A part that ends within a strip may spoil the rest of it. That belongs to parts which the join copies
    // afterwards, since they do not start on a strip.
    for (const Step& step : steps_) {
        if (layer(step).kind != Kind::join) continue;
        std::size_t column = 0;
        for (const std::size_t part : step.inputs) {
            if (column % strip == 0 && !homes_[part]) homes_[part] = Home{step.result, column};
            column += channels(part);
        }
    }
}

std::size_t Plan::channels(std::size_t value) const {
    return value == 0 ? graph_->input_channels : graph_->layers[value - 1].channels;
}

std::size_t Plan::sites(std::size_t value) const {
    return value == 0 ? 0 : graph_->layers[value - 1].sites;
}

std::size_t Plan::taps(const SparseGraph::Layer& layer) const {
    return layer.kind == Kind::linear ? 1 : graph_->rules[layer.rules].taps;
}

}  // namespace pointcl::nn
