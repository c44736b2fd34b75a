#include <algorithm>
#include <array>

#include <doctest/doctest.h>

#include <pointcl/training.hpp>

#include "nn/described_networks.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using Site = std::array<std::int32_t, 3>;

/// A full bar, which fills every tap along one axis.
std::vector<Site> bar(std::size_t axis, int length, int shift = 0) {
    std::vector<Site> sites;
    for (int i = 0; i < 4 * length; ++i) {
        Site& site = sites.emplace_back();
        site[axis] = i / 4 + shift;
        site[(axis + 1) % 3] = i % 2;
        site[(axis + 2) % 3] = i / 2 % 2;
    }
    return sites;
}

/// A row's features depend on its number alone. The four rows of one slice of the bar may be left out.
std::vector<float> run(const Model& model, const Network& network, const std::vector<Site>& bar,
                       int gap = -1) {
    std::vector<std::int32_t> coordinates;
    std::vector<float> features;
    for (std::size_t row = 0; row < bar.size(); ++row) {
        if (static_cast<int>(row / 4) == gap) continue;
        coordinates.insert(coordinates.end(), bar[row].begin(), bar[row].end());
        for (const double turn : {1.7, 2.9})
            features.push_back(static_cast<float>(std::sin(turn * static_cast<double>(row))));
    }
    const Context& context = shared_context();
    const std::size_t count = coordinates.size() / 3;
    std::vector<float> output = infer(network, Sites(Array::upload(context, coordinates, {count, 3})),
                                      Array::upload(context, features, {count, 2}))
                                    .download<float>();
    const auto slice =
        static_cast<std::ptrdiff_t>(4 * (model.info().values.size() + model.info().classes.size()));
    if (gap >= 0) output.insert(output.begin() + gap * slice, slice, 0);
    return output;
}

/// Checks the period, and returns how far the loss of a slice changed the results.
int measure(const Model& model) {
    const ReceptiveField field = receptive_field(model);
    const Network network(shared_context(), model, {.convolution = ConvolutionMethod::fused});
    const int middle = field.reach + 2 * field.period, length = 2 * middle + field.period;
    int farthest = 0;
    bool needs_period = false;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::vector<float> whole = run(model, network, bar(axis, length));
        CHECK((run(model, network, bar(axis, length, -3 * field.period)) == whole));
        needs_period |= run(model, network, bar(axis, length, field.period / 2)) != whole;
        for (int gap = middle; gap < middle + field.period; ++gap) {
            const std::vector<float> cut = run(model, network, bar(axis, length), gap);
            for (std::size_t i = 0; i < whole.size(); ++i) {
                const auto place = static_cast<int>(i * length / whole.size());
                if (cut[i] != whole[i]) farthest = std::max(farthest, std::abs(place - gap));
            }
        }
    }
    CHECK(needs_period == (field.period > 1));
    return farthest;
}

TEST_CASE("a U-Net's receptive field is the one that an experiment finds") {
    struct Case {
        std::string notation;
        int reach;
        int period;
    };
    for (const Case& wanted :
         {Case{"unet:16", 3, 1}, Case{"unet:16-16", 9, 2}, Case{"unet:16-16-16", 21, 4}}) {
        CAPTURE(wanted.notation);
        const Model model =
            make_model({.notation = wanted.notation, .input_channels = 2, .classes = {"a", "b"}});
        CHECK(receptive_field(model).reach == wanted.reach);
        CHECK(receptive_field(model).period == wanted.period);
        CHECK(measure(model) == wanted.reach);
    }
}

TEST_CASE("the receptive field covers padded, dilated and uneven layers") {
    for (const DescribedNetwork& network : {spconv_network(), minkowski_network()}) {
        const Model model = network.model();
        const int reach = receptive_field(model).reach, measured = measure(model);
        CHECK(measured <= reach);
        CHECK(measured >= reach - 2);
        CHECK(receptive_field(model).period == 4);
    }
}

TEST_CASE("a classifier has no receptive field, and a segmenter's has a limit") {
    check_error([] { receptive_field(make_model({.notation = "4C2-output", .classes = {"a"}})); },
                ErrorCode::invalid_argument, {"segmenter"});
    DescribedNetwork deep{nlohmann::json::parse(
        R"({"version": 1, "sparse": {"layout": "pointcl", "input": {"channels": 1}}})")};
    for (std::size_t i = 0; i < 8; ++i) {
        const std::string name = "up" + std::to_string(i);
        deep.layer(i) = {{"type", "max_pool"}, {"size", 1}, {"stride", 1024}};
        deep.layer(8 + i) = {{"type", "inverse"}, {"name", name}};
        deep.draw(name + ".weight", {1, 1, 1});
    }
    check_error([&] { receptive_field(deep.model()); }, ErrorCode::unsupported, {"layer '#4'"});
}

}  // namespace
}  // namespace pointcl::test
