#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <string>

#include <nlohmann/json.hpp>

#include <pointcl/model.hpp>

#include "reference/checkpoints.hpp"

/// Small checkpoints as other libraries save them, each with the layer description that a user would write.
namespace pointcl::test {

struct DescribedNetwork {
    nlohmann::json settings;
    reference::Tensors tensors;

    [[nodiscard]] std::string bytes() const { return reference::to_safetensors(tensors, settings.dump()); }
    [[nodiscard]] Model model() const { return Model::from_bytes(bytes()); }
    nlohmann::json& layer(std::size_t index) { return settings["sparse"]["layers"][index]; }

    void draw(const std::string& name, const reference::Widths& shape, float least = -0.5F,
              float most = 0.5F) {
        std::minstd_rand random(tensors.size() + 1);
        random.discard(3);
        std::vector<float> values(
            std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>()));
        for (float& value : values) value = std::uniform_real_distribution(least, most)(random);
        tensors[name] = {shape, values};
    }

    void draw_norm(const std::string& module, std::size_t width) {
        for (const char* part : {".bias", ".running_mean"}) draw(module + part, {width});
        draw(module + ".weight", {width}, -1.5F, 1.5F);
        draw(module + ".running_var", {width}, 0.5F, 2);
        draw(module + ".num_batches_tracked", {});
    }
};

inline DescribedNetwork spconv_network() {
    DescribedNetwork network{nlohmann::json::parse(R"({
        "version": 1, "batch_norm_eps": 0.01, "classes": ["low", "high"],
        "sparse": {"layout": "spconv", "input": {"channels": 2}, "values": ["depth"], "codes": [2, [3, 4]], "layers": [
            {"type": "linear", "name": "stem", "norm": "stem_bn", "relu": true},
            {"type": "submanifold", "name": "flat", "size": [1, 3, 5], "dilation": 2, "add": "stem", "relu": 0.1},
            {"type": "convolution", "name": "down", "stride": 2, "padding": 1, "norm": "down_bn", "eps": 0.1},
            {"type": "convolution", "name": "deep", "size": [2, 3, 1], "stride": [2, 1, 1], "padding": [0, 1, 0]},
            {"type": "inverse", "name": "back", "add": "down"},
            {"type": "inverse", "name": "up"},
            {"type": "join", "from": ["flat", "up", "input"]},
            {"type": "batch_norm", "name": "last_bn", "relu": true},
            {"type": "linear", "name": "mix", "layout": "torch"},
            {"type": "linear", "name": "head"}]}})")};
    network.draw("stem.weight", {4, 1, 1, 1, 2});
    network.draw_norm("stem_bn", 4);
    network.draw("flat.weight", {4, 1, 3, 5, 4});
    network.draw("flat.bias", {4});
    network.draw("down.weight", {5, 3, 3, 3, 4});
    network.draw_norm("down_bn", 5);
    network.draw("deep.weight", {6, 2, 3, 1, 5});
    network.draw("back.weight", {5, 2, 3, 1, 6});
    network.draw("up.weight", {3, 3, 3, 3, 5});
    network.draw_norm("last_bn", 9);
    network.draw("mix.weight", {7, 1, 1, 1, 9});
    network.draw("head.weight", {3, 7});
    network.draw("head.bias", {3});
    return network;
}

inline DescribedNetwork minkowski_network() {
    DescribedNetwork network{nlohmann::json::parse(R"({
        "version": 1,
        "sparse": {"layout": "minkowski", "prefix": "module.", "input": {"channels": 2}, "layers": [
            {"type": "convolution", "name": "conv0", "norm": "bn0", "relu": true},
            {"type": "convolution", "name": "even", "size": 2, "add": "conv0"},
            {"type": "convolution", "name": "shortcut", "size": 1, "stride": 2},
            {"type": "convolution", "name": "down", "from": "even", "stride": 2, "add": "shortcut"},
            {"type": "convolution", "name": "wide", "dilation": 2, "relu": true},
            {"type": "max_pool", "size": 2},
            {"type": "inverse", "name": "back", "size": 3, "add": "wide"},
            {"type": "inverse", "name": "up", "size": 2},
            {"type": "join", "from": ["up", "even"]},
            {"type": "convolution", "name": "mix", "size": 1},
            {"type": "linear", "name": "final"}]}})")};
    network.draw("module.conv0.kernel", {27, 2, 4});
    network.draw_norm("module.bn0.bn", 4);
    network.draw("module.even.kernel", {8, 4, 4});
    network.draw("module.shortcut.kernel", {1, 4, 5});
    network.draw("module.down.kernel", {27, 4, 5});
    network.draw("module.wide.kernel", {27, 5, 6});
    network.draw("module.back.kernel", {27, 6, 6});
    network.draw("module.up.kernel", {8, 6, 3});
    network.draw("module.mix.kernel", {7, 5});
    network.draw("module.mix.bias", {1, 5});
    network.draw("module.final.linear.weight", {3, 5});
    network.draw("module.final.linear.bias", {3});
    network.draw("optimiser.step", {1});  // outside the prefix
    return network;
}

}  // namespace pointcl::test
