// The device checks of sparse networks and their training, on a small square grid.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include <nlohmann/json.hpp>

#include <pointcl/training.hpp>

#include "device_checks.hpp"
#include "reference/checkpoints.hpp"
#include "reference/lattice_networks.hpp"

namespace cli {
namespace {

using namespace pointcl;
using Json = nlohmann::json;
using Kind = reference::LatticeLayer::Kind;

constexpr int grid_size = 6;
constexpr std::size_t width = 3;  ///< Of the input and of every layer but a join, and so the classes too.

/// A network with seeded weights and a batch for it, both for the reference and for the library.
class Sample {
public:
    /// A classifier has a ground state.
    explicit Sample(bool classifies) : network_{2, false, grid_size, width, classifies, classifies} {
        for (const std::size_t count : {5, 3, 8}) {
            reference::LatticeCloud& cloud = clouds_.emplace_back(lattice_sites(network_, grid_size));
            std::ranges::shuffle(cloud.sites, random_);
            cloud.sites.resize(count);
            cloud.features = draw(count * width, -1);
            for (std::size_t i = 0; i < (classifies ? 1 : count); ++i)
                labels_.push_back(static_cast<int>(labels_.size() % width));
        }
    }

    /// `description` is the layer in a model file, less its name.
    void add(reference::LatticeLayer layer, Json description, std::size_t inputs = width) {
        layer.channels = layer.kind == Kind::join ? 2 * width : width;
        if (layer.kind == Kind::convolution || layer.kind == Kind::submanifold) {
            const std::size_t taps = lattice_sites(network_, layer.size).size();
            add_tensor(layer, "weight", {taps, inputs, width}, -1);
            add_tensor(layer, "bias", {width}, -1);
        } else if (layer.kind == Kind::batch_norm) {
            for (const char* name : {"weight", "bias", "running_mean", "running_var"})
                add_tensor(layer, name, {width}, 0.25F);
        }
        description["name"] = layer.name;
        if (!layer.inputs.empty()) description["from"] = layer.inputs;
        layers_.push_back(std::move(description));
        network_.layers.push_back(std::move(layer));
    }

    /// The second step's loss shows whether the first moved every weight the right way.
    [[nodiscard]] std::string fault(const Context& context, ConvolutionMethod method) const {
        const auto [sites, features] = upload(context);
        const NetworkOptions options{.backend = GemmBackend::tiled, .convolution = method};
        const auto outputs = infer(Network(context, model(), options), sites, features).download<float>();
        if (!std::ranges::equal(outputs, evaluate(network_, clouds_).output, is_near)) return "wrong outputs";

        Trainer trainer(context, model(), {.network = options, .weight_decay = 0});
        const auto step = [&] {
            return trainer.step(sites, features, Array::upload(context, labels_), {learning_rate}).loss;
        };
        if (!is_near(step(), loss_of(network_))) return "wrong loss";
        return is_near(step(), loss_of(after_first_step())) ? "" : "wrong step";
    }

private:
    static constexpr float learning_rate = 0.02F;

    static bool is_near(double found, double expected) {
        return std::abs(found - expected) < 1e-4 * (1 + std::abs(expected));
    }

    std::vector<double> draw(std::size_t count, float least) {
        std::vector<double> values(count);
        for (double& value : values) value = std::uniform_real_distribution<float>(least, 1)(random_);
        return values;
    }

    void add_tensor(reference::LatticeLayer& layer, const std::string& name, const reference::Widths& shape,
                    float least) {
        const auto& values = layer.tensors[name] =
            draw(std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{}), least);
        tensors_[layer.name + "." + name] = {shape, {values.begin(), values.end()}};
    }

    [[nodiscard]] Model model() const {
        Json sparse{{"layout", "pointcl"}, {"ground_state", network_.is_dense}, {"layers", layers_}};
        sparse["input"] = {{"channels", width}, {"dimensions", 2}, {"size", grid_size}};
        if (network_.classifies) sparse["layers"].push_back({{"name", "scores"}, {"type", "output"}});
        return Model::from_bytes(to_safetensors(tensors_, Json{{"version", 1}, {"sparse", sparse}}.dump()));
    }

    [[nodiscard]] std::pair<Sites, Array> upload(const Context& context) const {
        std::vector<std::int32_t> coordinates;
        std::vector<float> features;
        Offsets offsets{0};
        for (const reference::LatticeCloud& cloud : clouds_) {
            for (const auto& site : cloud.sites) std::ranges::copy(site, std::back_inserter(coordinates));
            features.insert(features.end(), cloud.features.begin(), cloud.features.end());
            offsets.push_back(std::ssize(coordinates) / 2);
        }
        const std::size_t count = features.size() / width;
        return {
            Sites(Array::upload(context, coordinates, {count, 2}), {2, Lattice::cubic, {grid_size}}, offsets),
            Array::upload(context, features, {count, width})};
    }

    [[nodiscard]] double loss_of(const reference::LatticeNetwork& network) const {
        return reference::cross_entropy(evaluate(network, clouds_, true).output, labels_,
                                        std::vector<double>(width, 1), 0);
    }

    /// Adam's first step moves each weight by the learning rate, against its slope.
    [[nodiscard]] reference::LatticeNetwork after_first_step() const {
        constexpr double nudge = 1e-6;
        reference::LatticeNetwork nudged = network_, stepped = network_;
        const double loss = loss_of(network_);
        for (std::size_t layer = 0; layer < nudged.layers.size(); ++layer) {
            for (auto& [name, values] : nudged.layers[layer].tensors) {
                for (std::size_t i = 0; i < values.size(); ++i) {
                    const double value = std::exchange(values[i], values[i] + nudge);
                    const double slope = (loss_of(nudged) - loss) / nudge;
                    stepped.layers[layer].tensors[name][i] -=
                        learning_rate * slope / (std::abs(slope) + 1e-8);
                    values[i] = value;
                }
            }
        }
        return stepped;
    }

    std::mt19937 random_{1};
    reference::LatticeNetwork network_;
    std::vector<reference::LatticeCloud> clouds_;
    std::vector<int> labels_;
    Json layers_ = Json::array();
    reference::Tensors tensors_;
};

Sample classifier() {
    Sample sample(true);
    sample.add({.name = "first", .size = 2}, {{"type", "convolution"}, {"size", 2}});
    sample.add({"norm", Kind::batch_norm}, {{"type", "batch_norm"}});
    sample.add({.name = "relu", .kind = Kind::activation, .slope = 0.25},
               {{"type", "relu"}, {"slope", 0.25}});
    sample.add({.name = "pool", .kind = Kind::max_pool, .size = 3, .stride = 2},
               {{"type", "max_pool"}, {"size", 3}, {"stride", 2}});
    sample.add({.name = "logits", .size = 2}, {{"type", "convolution"}, {"size", 2}});
    return sample;
}

Sample segmenter() {
    Sample sample(false);
    for (const char* name : {"first", "second"})
        sample.add({.name = name, .kind = Kind::submanifold, .size = 3},
                   {{"type", "submanifold"}, {"size", 3}});
    sample.add({"norm", Kind::batch_norm}, {{"type", "batch_norm"}});
    sample.add({.name = "sum", .kind = Kind::add, .inputs = {"first", "norm"}}, {{"type", "add"}});
    sample.add({.name = "both", .kind = Kind::join, .inputs = {"first", "sum"}}, {{"type", "join"}});
    sample.add({.name = "logits"}, {{"type", "convolution"}, {"size", 1}}, 2 * width);
    return sample;
}

}  // namespace

std::vector<DeviceCheck> sparse_checks() {
    std::vector<DeviceCheck> checks;
    for (const ConvolutionMethod method : {ConvolutionMethod::gathered, ConvolutionMethod::fused}) {
        const std::string how = method == ConvolutionMethod::fused ? "fused" : "gathered";
        checks.push_back({"sparse classifier, " + how,
                          [method](const Context& context) { return classifier().fault(context, method); }});
        checks.push_back({"sparse segmenter, " + how,
                          [method](const Context& context) { return segmenter().fault(context, method); }});
    }
    return checks;
}

}  // namespace cli
