#include <algorithm>
#include <cmath>
#include <set>

#include "nn/lattice_trial.hpp"
#include "nn/small_networks.hpp"
#include "support/errors.hpp"

namespace pointcl::test::lattice {
namespace {

constexpr double tolerance = 2e-5;

Sites regridded(const Sites& sites, const SiteGrid& grid) {
    return Sites(sites.coordinates(), grid, sites.offsets());
}

TEST_CASE("every kind of sparse network gives the dense reference's output") {
    for_each_design([](const Trial& trial) {
        const std::vector<double> expected = trial.expected();
        for (const std::string& layout : layouts) {
            CAPTURE(layout);
            CHECK(error_of(trial.run(shared_context(layout)), expected) < tolerance);
        }
        const NetworkOptions gathered{.convolution = ConvolutionMethod::gathered};
        CHECK(error_of(trial.run(shared_context(), gathered), expected) < tolerance);
    });
}

TEST_CASE("fractional pooling takes one of its patterns, by the seed") {
    for (const std::size_t dimensions : {2, 3}) {
        std::vector<std::vector<double>> expected(std::size_t{1} << dimensions);
        for (unsigned pattern = 0; pattern < expected.size(); ++pattern)
            expected[pattern] = Trial(fractional(dimensions, pattern)).expected();
        const Trial trial(fractional(dimensions, 0));
        std::set<std::ptrdiff_t> seen;
        for (std::uint64_t seed = 0; seed < 12; ++seed) {
            const std::vector<float> found = trial.run(shared_context(), {}, seed);
            const auto match = std::ranges::find_if(
                expected, [&](const auto& output) { return error_of(found, output) < tolerance; });
            REQUIRE(match != expected.end());
            seen.insert(match - expected.begin());
            CHECK(trial.run(shared_context(), {}, seed) == found);
        }
        CHECK(seen.size() > 2);
    }
}

TEST_CASE("a batch of sites gives the bits of its clouds alone") {
    const auto check = [](const Trial& trial) {
        std::vector<float> joined;
        Trial alone = trial;
        for (const reference::LatticeCloud& cloud : trial.clouds) {
            alone.clouds = {cloud};
            std::ranges::copy(alone.run(shared_context()), std::back_inserter(joined));
        }
        CHECK(trial.run(shared_context()) == joined);
    };
    for_each_design(check);
    check(Trial(fractional(3, 0)));
}

TEST_CASE("a sparse network gives identical bits 100 times") {
    for (const LatticeNetwork& design : {padded_unet(12), paper(3, false, {8, 16, 24}, true)}) {
        const Trial trial(design, {500, 300});
        const Context& context = shared_context();
        const Network network(context, trial.model);
        const auto run = [&] {
            return infer(network, trial.sites(context), trial.features(context)).download<float>();
        };
        const std::vector<float> first = run();
        CHECK(error_of(first, trial.expected()) < tolerance);
        for (int repeat = 1; repeat < 100; ++repeat) REQUIRE(run() == first);
    }
}

TEST_CASE("a frame with no voxel gives empty output, and the next frame works") {
    const Context& context = shared_context();
    const Trial next(padded_unet());
    const Network network(context, next.model);
    const Points far(Array::upload(context, std::vector<float>{50, 50, 50}, {1, 3}));
    const Voxels none = voxelize(far, {.grid = next.model.info().sparse->grid},
                                 {.features = Array::upload(context, std::vector<float>(3), {1, 3})});
    CHECK(infer(network, none.sites, none.features).shape() == Shape{0, 1 + classes});
    const Array output = infer(network, next.sites(context), next.features(context));
    CHECK(error_of(output.download<float>(), next.expected()) < tolerance);
}

TEST_CASE("a classifier takes a batch whose clouds are all empty") {
    for (const LatticeNetwork& design : {paper(3, false, {5, 18}, true), submanifold_classifier()}) {
        const Trial trial(design, {0, 0});
        CHECK(error_of(trial.run(shared_context()), trial.expected()) < tolerance);
    }
}

TEST_CASE("one sparse model takes inputs and grids of two sizes") {
    const Context& context = shared_context();
    const Network network(context, Trial(padded_unet()).model);
    for (const auto& [side, count] : {std::pair<int, std::size_t>{10, 768}, {13, 1024}}) {
        const Trial trial(padded_unet(side), {count});
        const Array output = infer(network, trial.sites(context), trial.features(context));
        CHECK(error_of(output.download<float>(), trial.expected()) < tolerance);
    }
}

TEST_CASE("a segmenter takes sites without bounds") {
    const Context& context = shared_context();
    Trial trial(designs().at("floored U-Net"));
    const std::vector<double> expected = trial.expected();
    const Sites bounded = trial.sites(context);
    auto coordinates = bounded.coordinates().download<std::int32_t>();
    for (std::int32_t& coordinate : coordinates) coordinate -= 1000;
    const Sites sites(Array::upload(context, coordinates, {bounded.size(), 3}), {}, bounded.offsets());
    const Array output = infer(Network(context, trial.model), sites, trial.features(context));
    CHECK(error_of(output.download<float>(), expected) < tolerance);
}

TEST_CASE("a summary counts each layer's sites and operations") {
    // One site in the middle of a 6 x 6 grid reaches 2 x 2 of the 5 x 5, and those reach all of the 2 x 2.
    Trial trial(paper(2, false, {5, 7}, false), {1});
    trial.clouds[0].sites = {{2, 2}};
    const Context& context = shared_context();
    const auto layers = summarize(Network(context, trial.model), trial.sites(context));
    const auto check = [&](std::size_t index, const LayerSummary& wanted) {
        const LayerSummary& found = layers.at(index);
        CHECK(std::tie(found.name, found.kind, found.size, found.channels) ==
              std::tie(wanted.name, wanted.kind, wanted.size, wanted.channels));
        CHECK(found.sites == wanted.sites);
        CHECK(found.operations == wanted.operations);
        CHECK(found.useful_operations == wanted.useful_operations);
    };
    CHECK(layers.size() == 7);
    check(0, {"n1", "convolution 2", {5, 5}, 5, 4, 4 * 4 * 2 * 5, 4 * 2 * 5});
    check(1, {"n2", "leaky relu", {5, 5}, 5, 4});
    check(2, {"n3", "max pool 3/2", {2, 2}, 5, 4});
    check(3, {"n4", "convolution 2", {1, 1}, 7, 1, 4 * 5 * 7, 4 * 5 * 7});
    check(5, {"logits", "linear", {1, 1}, classes, 1, 7 * classes, 7 * classes});
    check(6, {"scores", "output", {1, 1}, classes, 1});
}

TEST_CASE("input that does not suit a sparse network gets an error that names the layer") {
    constexpr ErrorCode invalid = ErrorCode::invalid_argument;
    const Context& context = shared_context();
    const Trial trial(paper(3, true, {4, 5}, true));
    const Network network(context, trial.model);
    const Sites sites = trial.sites(context);
    const Array features = trial.features(context);
    const auto on_grid = [&](const SiteGrid& grid) {
        return [&, grid] { infer(network, regridded(sites, grid), features); };
    };
    check_error(on_grid({3, Lattice::tetrahedral, {7}}), invalid, {"infer", "layer 'n4'", "does not fit"});
    check_error(on_grid({3, Lattice::tetrahedral, {8}}), invalid, {"layer 'scores'", "[2, 2, 2]"});
    check_error(on_grid({3, Lattice::tetrahedral}), invalid, {"layer 'n1'", "without bounds"});
    check_error(on_grid({3, Lattice::cubic, {6}}), invalid, {"layer 'n1'", "tetrahedral", "cubic"});
    check_error(
        [&] {
            summarize(network, Trial(paper(2, true, {4, 5}, true)).sites(context));
        },
        invalid, {"summarize", "layer 'n1'", "2 dimensions"});

    std::vector<float> values(sites.size() * 3);
    check_error(
        [&] {
            infer(network, sites, Array::upload(context, values, {sites.size(), 3}));
        },
        invalid, {"layer 'n1'", "[49, 2]", "[49, 3]"});
    values.resize(features.size());
    values[15] = NAN;
    check_error([&] { infer(network, sites, Array::upload(context, values, features.shape())); }, invalid,
                {"row 7", "NaN"});
    check_error([&] { infer(network, sites, features, {.categories = {1}}); }, invalid, {"category"});
    check_error([&] { infer(network, trial.sites(shared_context("layout=gpu")), features); }, invalid,
                {"contexts"});

    const Trial pooled(fractional(2, 0));
    const Sites larger = regridded(pooled.sites(context), {2, Lattice::cubic, {20}});
    check_error([&] { infer(Network(context, pooled.model), larger, pooled.features(context)); }, invalid,
                {"layer 'pool'"});
}

TEST_CASE("sites are for sparse networks, and only those") {
    const Context& context = shared_context();
    const Trial trial(padded_unet());
    const Model dense = model_of(small_designs().at("dgcnn_cls"));
    check_error([&] { infer(Network(context, dense), trial.sites(context), trial.features(context)); },
                ErrorCode::invalid_argument, {"sparse", "dgcnn"});
    check_error([&] { summarize(Network(context, dense), trial.sites(context)); },
                ErrorCode::invalid_argument, {"summarize", "dgcnn"});
    check_error([&] { Trainer(context, dense); }, ErrorCode::invalid_argument, {"sparse", "dgcnn"});
    check_error([&] { infer(Network(context, trial.model), trial.features(context)); },
                ErrorCode::invalid_argument, {"sparse", "sites"});
}

TEST_CASE("a sparse network reports progress, and goes on after it was cancelled") {
    double stop_at = 2;
    std::set<std::string> stages;
    const Context context({.progress = [&](std::string_view stage, double fraction) {
        stages.emplace(stage);
        return stage != "layers" || fraction < stop_at;
    }});
    const Trial trial(padded_unet());
    const std::vector<float> first = trial.run(context);
    CHECK((stages.contains("rules") && stages.contains("layers")));
    stop_at = 0.5;
    check_error([&] { std::ignore = trial.run(context); }, ErrorCode::cancelled);
    stop_at = 2;
    CHECK(trial.run(context) == first);
}

TEST_CASE("a sparse network keeps to the memory budget") {
    constexpr std::size_t budget = 3 << 20;
    const Context tight({.memory_budget = budget});
    for (const LatticeNetwork& design : {padded_unet(14), paper(3, false, {32, 8, 8}, true)}) {
        const Trial batch(design, std::vector<std::size_t>(23, 400));
        CHECK(batch.run(tight) == batch.run(shared_context()));
    }
    check_error([&] { std::ignore = Trial(padded_unet(25), {9000}).run(tight); }, ErrorCode::out_of_memory,
                {"layer", "budget"});
    const Trial small(padded_unet());
    CHECK(small.run(tight) == small.run(shared_context()));
    CHECK(tight.peak_memory() <= budget);
}

}  // namespace
}  // namespace pointcl::test::lattice
