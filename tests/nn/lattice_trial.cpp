#include "nn/lattice_trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include <nlohmann/json.hpp>

#include "reference/checkpoints.hpp"
#include "support/files.hpp"

namespace pointcl::test::lattice {
namespace {

using Json = nlohmann::json;

/// Floats, so that the device and the reference start from the same values.
std::vector<double> draw(std::mt19937& random, std::size_t count, float least, float most) {
    std::uniform_real_distribution<float> even(least, most);
    std::vector<double> values(count);
    for (double& value : values) value = even(random);
    return values;
}

bool has_filters(const LatticeLayer& layer) {
    return layer.kind == Kind::convolution || layer.kind == Kind::submanifold || layer.kind == Kind::inverse;
}

/// Fills in each layer's inputs, channels and tensors.
LatticeNetwork with_weights(LatticeNetwork network) {
    std::mt19937 random(3);
    std::map<std::string, LatticeLayer> earlier{{"input", {.channels = network.input_channels}}};
    std::string last = "input";
    for (LatticeLayer& layer : network.layers) {
        if (layer.inputs.empty()) layer.inputs = {last};
        if (layer.kind == Kind::inverse) layer.size = earlier.at(layer.undoes).size;
        const std::size_t inputs = earlier.at(layer.inputs[0]).channels;
        if (has_filters(layer)) {
            const std::size_t depth = lattice_sites(network, layer.size).size() * inputs;
            const float bound = 2.5F / std::sqrt(static_cast<float>(depth));
            layer.tensors["weight"] = draw(random, depth * layer.channels, -bound, bound);
            if (layer.name != "second") layer.tensors["bias"] = draw(random, layer.channels, -0.3F, 0.5F);
        } else if (layer.kind == Kind::join) {
            for (const std::string& part : layer.inputs) layer.channels += earlier.at(part).channels;
        } else {
            layer.channels = inputs;
        }
        if (layer.kind == Kind::batch_norm) {
            layer.tensors = {{"weight", draw(random, inputs, 0.5F, 1.5F)},
                             {"bias", draw(random, inputs, -0.3F, 0.5F)},
                             {"running_mean", draw(random, inputs, -0.3F, 0.3F)},
                             {"running_var", draw(random, inputs, 0.3F, 1)}};
            layer.tensors["weight"].back() *= -1;
        }
        earlier[last = layer.name] = layer;
    }
    return network;
}

Json describe(const LatticeLayer& layer) {
    static const std::array types{"convolution", "submanifold", "inverse", "max_pool",
                                  "batch_norm",  "relu",        "add",     "join"};
    Json entry{{"name", layer.name}, {"type", types.at(static_cast<std::size_t>(layer.kind))}};
    entry["from"] = layer.inputs.size() == 1 ? Json(layer.inputs[0]) : Json(layer.inputs);
    if (!layer.starts.empty()) {
        entry.update({{"type", "fractional_pool"}, {"output_size", layer.starts[0].size()}});
    } else if (layer.kind == Kind::convolution || layer.kind == Kind::max_pool) {
        entry.update({{"size", layer.size}, {"stride", layer.stride}, {"padding", layer.padding}});
        if (layer.floored) entry["sites"] = "floored";
    } else if (layer.kind == Kind::submanifold) {
        entry["size"] = layer.size;
    } else if (layer.kind == Kind::activation) {
        entry["slope"] = layer.slope;
    }
    return entry;
}

Model model_of(const LatticeNetwork& network) {
    reference::Tensors tensors;
    Json layers = Json::array();
    for (const LatticeLayer& layer : network.layers) {
        layers.push_back(describe(layer));
        for (const auto& [name, values] : layer.tensors)
            tensors[layer.name + "." + name] = {{values.size()}, {values.begin(), values.end()}};
        if (!has_filters(layer)) continue;
        reference::Tensor& weight = tensors[layer.name + ".weight"];
        const std::size_t taps = lattice_sites(network, layer.size).size();
        weight.shape = {taps, weight.values.size() / taps / layer.channels, layer.channels};
    }
    if (network.classifies) layers.push_back({{"name", "scores"}, {"type", "output"}});
    Json sparse{{"layout", "pointcl"}, {"ground_state", network.is_dense}, {"layers", layers}};
    sparse["input"] = {{"channels", network.input_channels},
                       {"dimensions", network.dimensions},
                       {"lattice", network.tetrahedral ? "tetrahedral" : "cubic"},
                       {"size", network.size}};
    if (network.layers.back().channels > classes) sparse["values"] = {"radius"};
    return Model::from_bytes(
        reference::to_safetensors(tensors, Json{{"version", 1}, {"sparse", sparse}}.dump()));
}

}  // namespace

Trial::Trial(LatticeNetwork design, const std::vector<std::size_t>& counts)
    : network(with_weights(std::move(design))), model(model_of(network)) {
    std::mt19937 random(5);
    std::vector<std::vector<int>> all = lattice_sites(network, network.size);
    for (const std::size_t count : counts) {
        std::ranges::shuffle(all, random);
        reference::LatticeCloud& cloud = clouds.emplace_back(all);
        cloud.sites.resize(std::min(count, all.size()));
        cloud.features = draw(random, cloud.sites.size() * network.input_channels, -1, 2);
    }
}

Sites Trial::sites(const Context& context) const {
    std::vector<std::int32_t> coordinates;
    Offsets offsets{0};
    for (const reference::LatticeCloud& cloud : clouds) {
        for (const auto& site : cloud.sites) coordinates.insert(coordinates.end(), site.begin(), site.end());
        offsets.push_back(offsets.back() + std::ssize(cloud.sites));
    }
    const Shape shape{coordinates.size() / network.dimensions, network.dimensions};
    const Lattice lattice = network.tetrahedral ? Lattice::tetrahedral : Lattice::cubic;
    return Sites(Array::upload(context, coordinates, shape), {network.dimensions, lattice, {network.size}},
                 offsets);
}

Array Trial::features(const Context& context) const {
    std::vector<float> values;
    for (const reference::LatticeCloud& cloud : clouds)
        values.insert(values.end(), cloud.features.begin(), cloud.features.end());
    return Array::upload(context, values, {values.size() / network.input_channels, network.input_channels});
}

std::vector<int> Trial::labels() const {
    std::vector<int> all;
    for (const reference::LatticeCloud& cloud : clouds) {
        for (std::size_t i = 0; i < (network.classifies ? 1 : cloud.sites.size()); ++i)
            all.push_back(all.size() % 5 == 4 ? -1 : static_cast<int>(all.size() % classes));
    }
    return all;
}

std::vector<float> Trial::run(const Context& context, const NetworkOptions& options,
                              std::uint64_t seed) const {
    return infer(Network(context, model, options), sites(context), features(context), {.seed = seed})
        .download<float>();
}

StepResult Trial::step(const Context& context, Trainer& trainer, const StepOptions& options) const {
    return trainer.step(sites(context), features(context), Array::upload(context, labels()), options);
}

double error_of(const std::vector<float>& found, const std::vector<double>& expected, double least_scale) {
    REQUIRE(found.size() == expected.size());
    double error = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        error = std::isfinite(found[i]) ? std::max(error, std::abs(found[i] - expected[i])) : HUGE_VAL;
        least_scale = std::max(least_scale, std::abs(expected[i]));
    }
    return error > 0 ? error / least_scale : 0;
}

std::string checkpoint_of(const Trainer& trainer) {
    const TempFolder folder;
    trainer.save(folder / "checkpoint");
    return load(folder / "checkpoint");
}

Tensors tensors_in(const std::string& bytes) {
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    Json header = Json::parse(bytes.substr(sizeof length, length));
    header.erase("__metadata__");
    Tensors tensors;
    for (const auto& [name, entry] : header.items()) {
        const std::array<std::size_t, 2> range = entry.at("data_offsets");
        std::vector<float>& values = tensors[name];
        values.resize((range[1] - range[0]) / sizeof(float));
        std::memcpy(values.data(), &bytes[sizeof length + length + range[0]], range[1] - range[0]);
    }
    return tensors;
}

}  // namespace pointcl::test::lattice
