#include <algorithm>
#include <random>
#include <set>

#include <nlohmann/json.hpp>

#include "nn/lattice_trial.hpp"
#include "nn/sliced/sliced_inference.hpp"
#include "reference/checkpoints.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using Json = nlohmann::json;
using nn::Site;

constexpr std::size_t channels = 2;

Model unet(const std::string& notation) {
    return make_model({.notation = notation, .input_channels = channels, .classes = {"a", "b", "c"}});
}

/// Each layer with weights gives its "shape", [taps, inputs, outputs], which is filled at random.
Model described(const char* text) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> even(-0.4F, 0.5F);
    Json layers = Json::parse(text);
    reference::Tensors tensors;
    for (Json& layer : layers) {
        if (!layer.contains("shape")) continue;
        reference::Tensor& weight = tensors[layer["name"].get<std::string>() + ".weight"];
        layer["shape"].get_to(weight.shape);
        weight.values.resize(weight.shape[0] * weight.shape[1] * weight.shape[2]);
        for (float& value : weight.values) value = even(random);
        layer.erase("shape");
    }
    const Json sparse{{"layout", "pointcl"}, {"input", {{"channels", channels}}}, {"layers", layers}};
    return Model::from_bytes(
        reference::to_safetensors(tensors, Json{{"version", 1}, {"sparse", sparse}}.dump()));
}

/// Every kind of filter, and joins that need copies.
Model tangle() {
    return described(R"([
      {"name": "even", "type": "submanifold", "size": [2, 3, 2], "shape": [12, 2, 5], "relu": true},
      {"name": "wide", "type": "submanifold", "size": 3, "dilation": 2, "shape": [27, 5, 5], "add": "even"},
      {"name": "down", "type": "convolution", "size": 3, "stride": 2, "padding": 1, "shape": [27, 5, 17]},
      {"name": "third", "type": "convolution", "size": [2, 2, 1], "stride": [3, 1, 2], "dilation": [3, 2, 1],
       "shape": [4, 17, 4], "relu": 0.25},
      {"name": "back", "type": "inverse", "shape": [4, 4, 17], "add": "down"},
      {"name": "up", "type": "inverse", "shape": [27, 17, 3]},
      {"name": "floor", "type": "convolution", "from": "even", "size": 3, "stride": 2, "padding": 1,
       "sites": "floored", "shape": [27, 5, 16]},
      {"name": "unfloor", "type": "inverse", "size": 4, "stride": 2, "padding": 1, "shape": [64, 16, 2]},
      {"name": "all", "type": "join", "from": ["wide", "up", "input", "unfloor"]},
      {"name": "leak", "type": "relu", "slope": 0.5},
      {"name": "scores", "type": "linear", "shape": [1, 12, 3]}])");
}

struct Input {
    Input(std::size_t count, int length, unsigned seed) {
        std::mt19937 random(seed);
        const auto within = [&](int size) {
            return static_cast<int>(random() % static_cast<unsigned>(size)) - size / 2;
        };
        std::set<Site> all;
        while (all.size() < count) all.insert({within(length), within(9), within(6)});
        sites.assign(all.begin(), all.end());
        for (std::size_t i = 0; i < count * channels; ++i)
            features.push_back(static_cast<float>(within(200)) / 64);
    }

    [[nodiscard]] std::vector<float> whole(const Context& context, const Network& network) const {
        std::vector<std::int32_t> coordinates;
        for (const Site& site : sites) coordinates.insert(coordinates.end(), site.begin(), site.end());
        return infer(network, Sites(Array::upload(context, coordinates, {sites.size(), 3})),
                     Array::upload(context, features, {sites.size(), channels}))
            .download<float>();
    }

    [[nodiscard]] std::size_t before(int end) const {
        return static_cast<std::size_t>(
            std::ranges::count_if(sites, [&](const Site& site) { return site[0] < end; }));
    }

    /// The output's rows after each slice go to `rows`.
    std::vector<float> sliced(nn::SlicedInference& inference, std::vector<int> ends,
                              std::vector<std::size_t>* rows = nullptr) const {
        inference.restart();
        ends.push_back(nn::lattice_end);
        std::vector<float> output;
        std::size_t first = 0;
        for (const int end : ends) {
            std::vector<nn::SiteKey> keys;
            for (std::size_t row = first; row < before(end); ++row) keys.push_back(nn::key_of(sites[row]));
            const auto own = std::span(features).subspan(first * channels, keys.size() * channels);
            std::ranges::copy(inference.add(keys, own, end), std::back_inserter(output));
            first += keys.size();
            if (rows) rows->push_back(output.size() / 3);
        }
        return output;
    }

    std::vector<Site> sites;
    std::vector<float> features;
};

std::vector<int> every(int step, int length) {
    std::vector<int> ends;
    for (int end = -length / 2 - step; end < length / 2 + 2 * step; end += step) ends.push_back(end);
    return ends;
}

TEST_CASE("slices give the bits of the whole input, and no row is computed twice") {
    constexpr int length = 120;
    for (const Model& model : {unet("unet:16-24-32"), unet("unet:5-19"), tangle()}) {
        for (const std::string& layout : layouts) {
            const Context& context = shared_context(layout);
            const Network network(context, model);
            nn::SlicedInference inference(network);
            // The memory of one input serves the next, and grows in the middle of some.
            for (const std::size_t count : {40, 2500, 0, 1, 700}) {
                CAPTURE(layout);
                CAPTURE(count);
                const Input input(count, length, static_cast<unsigned>(count));
                const std::vector<float> expected = input.whole(context, network);
                CHECK(input.sliced(inference, every(31, length)) == expected);
                const std::size_t rows_in_slices = inference.computed_rows();
                CHECK(input.sliced(inference, {}) == expected);
                CHECK(inference.computed_rows() == rows_in_slices);
                CHECK(input.sliced(inference, every(count == 700 ? 1 : 7, length)) == expected);
                CHECK(inference.computed_rows() == rows_in_slices);
            }
        }
    }
}

TEST_CASE("a slice gives every output that it determines") {
    const Input input(1500, 120, 3);
    const std::vector<int> ends = every(13, 120);
    for (const Model& model : {unet("unet:16"), unet("unet:16-24-32")}) {
        nn::SlicedInference inference(Network(shared_context(), model));
        std::vector<std::size_t> rows;
        input.sliced(inference, ends, &rows);
        const ReceptiveField field = receptive_field(model);
        for (std::size_t i = 0; i < ends.size(); ++i) {
            CHECK(rows[i] >= input.before(ends[i] - field.reach));
            CHECK(rows[i] <= input.before(ends[i] - field.reach + field.period - 1));
        }
        // One level has three convolutions, a linear layer, and nothing else that runs.
        if (field.period == 1) CHECK(inference.computed_rows() == 4 * input.sites.size());
    }
}

TEST_CASE("a network that cannot run in slices is refused") {
    const auto start = [](const Model& model) { nn::SlicedInference{Network(shared_context(), model)}; };
    check_error([&] { start(unet("8C2-MP3/2-8C2-output")); }, ErrorCode::unsupported, {"segmenter"});
    const Model pooling = described(R"([{"name": "pool", "type": "max_pool", "size": 2},
                                        {"name": "up", "type": "inverse", "shape": [8, 2, 3]}])");
    check_error([&] { start(pooling); }, ErrorCode::unsupported, {"'pool'"});
}

TEST_CASE("a small network runs in slices" * doctest::test_suite("small")) {
    const Network network(shared_context(), unet("unet:3-4"));
    nn::SlicedInference inference(network);
    const Input input(24, 30, 1);
    CHECK(input.sliced(inference, {0, 9}) == input.whole(shared_context(), network));
}

}  // namespace
}  // namespace pointcl::test
