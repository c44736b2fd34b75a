#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/whole_file.hpp"
#include "nn/graph/graph.hpp"
#include "nn/model/metadata.hpp"
#include "nn/model/safetensors.hpp"
#include "nn/model/sparse_input.hpp"

namespace pointcl {
namespace nn {
namespace {

using Kind = SparseGraph::Kind;
using Tensors = std::map<std::string, TensorView>;

/// As 1e-05, and not as the double that equals the float.
Json shortest(float value) {
    return Json::parse(fmt::format("{}", value));
}

Json describe_filter(const SparseGraph::Layer& layer, const Filter& filter) {
    const bool is_submanifold = layer.kind == Kind::convolution && filter.sites == OutputSites::submanifold;
    Json entry{{"size", write_per_axis(filter.size)}};
    if (const Json padding = write_per_axis(filter.padding);
        !is_submanifold && (padding != 0 || layer.kind == Kind::inverse))
        entry["padding"] = padding;
    if (const Json dilation = write_per_axis(filter.dilation); dilation != 1 || layer.kind == Kind::inverse)
        entry["dilation"] = dilation;
    if (is_submanifold || layer.kind == Kind::inverse) {
        entry["type"] = is_submanifold ? "submanifold" : "inverse";
        return entry;
    }
    entry["type"] = layer.kind == Kind::max_pool ? "max_pool" : "convolution";
    entry["stride"] = write_per_axis(filter.stride);
    if (filter.sites != OutputSites::reached)
        entry["sites"] = filter.sites == OutputSites::floored ? "floored" : "submanifold";
    return entry;
}

Json describe_kind(const SparseGraph& graph, const SparseGraph::Layer& layer) {
    switch (layer.kind) {
        case Kind::linear:
            return {{"type", "linear"}};
        case Kind::batch_norm:
            return {{"type", "batch_norm"}, {"eps", shortest(layer.eps)}};
        case Kind::activation:
            return {{"type", "relu"}, {"slope", shortest(layer.negative_slope)}};
        case Kind::add:
            return {{"type", "add"}};
        case Kind::join:
            return {{"type", "join"}};
        case Kind::output:
            return {{"type", "output"}};
        default:
            break;
    }
    const auto& filter = graph.rules[layer.rules].filter;
    if (const auto* fractional = std::get_if<FractionalFilter>(&filter))
        return {{"type", "fractional_pool"}, {"output_size", write_per_axis(fractional->output_size)}};
    return describe_filter(layer, std::get<Filter>(filter));
}

/// An entry for each layer, so that the graph comes back as it is.
Json describe_layers(const SparseGraph& graph, Tensors& tensors) {
    Json entries = Json::array();
    for (const SparseGraph::Layer& layer : graph.layers) {
        Json entry = describe_kind(graph, layer);
        entry["name"] = layer.name;
        Json from = Json::array();
        for (const std::size_t input : layer.inputs)
            from.push_back(input ? graph.layers[input - 1].name : "input");
        if (layer.inputs != std::vector{entries.size()}) entry["from"] = from.size() == 1 ? from[0] : from;

        const auto store = [&](const char* part, const std::vector<float>& values) {
            if (!values.empty()) tensors[layer.name + part] = {{values.size()}, values};
        };
        store(".weight", layer.weights);
        store(".bias", layer.bias);
        store(".running_mean", layer.mean);
        store(".running_var", layer.variance);
        if (!layer.weights.empty() && layer.kind != Kind::batch_norm) {
            const std::size_t taps = layer.kind == Kind::linear ? 1 : graph.rules[layer.rules].taps;
            tensors[layer.name + ".weight"].shape = {taps, layer.weights.size() / taps / layer.channels,
                                                     layer.channels};
            entry["channels"] = layer.channels;
        }
        entries.push_back(std::move(entry));
    }
    return entries;
}

/// Errors start with `what`.
std::string encode(const Model& model, const std::string& what, Tensors tensors = {},
                   std::map<std::string, std::string> metadata = {}) {
    const SparseGraph& graph = graph_of(model, what);
    Json description = write_sparse_info(model.info());
    description["layout"] = "pointcl";
    description["ground_state"] = graph.has_ground;
    description["layers"] = describe_layers(graph, tensors);
    metadata["pointcl"] =
        Json{{"version", metadata_version}, {"classes", model.info().classes}, {"sparse", description}}
            .dump();
    try {
        return to_safetensors(tensors, metadata);
    } catch (const Error& error) {
        fail(error.code(), "{}: {}", what, error.what());
    }
}

void write(const std::filesystem::path& path, const std::string& bytes) {
    WholeFile file(path);
    file.append(std::as_bytes(std::span(bytes)));
    file.commit(/*is_durable=*/true);
}

}  // namespace

void save_checkpoint(const Model& model, const TrainingState& state, const std::filesystem::path& file) {
    Tensors tensors;
    for (const auto& [name, values] : state.tensors)
        tensors[std::string(training_prefix) + name] = {{values.size()}, values};
    write(file, encode(model, "cannot save " + file.string(), std::move(tensors),
                       {{training_key, state.description}}));
}

}  // namespace nn

void Model::save(const std::filesystem::path& file) const {
    nn::write(file, nn::encode(*this, "cannot save " + file.string()));
}

std::string Model::bytes() const {
    return nn::encode(*this, "Model::bytes");
}

}  // namespace pointcl
