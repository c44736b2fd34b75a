#include "convolution_cases.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::twins;

namespace {

/// Values of few levels, so that many tie.
Array rounded(const Context& context, const Array& array) {
    std::vector<float> values = array.download<float>();
    for (float& value : values) value = std::round(3 * value);
    return Array::upload(context, values, array.shape());
}

void check_pooling(const Context& context, const Twin& twin, std::size_t channels) {
    for (const bool has_ground : {false, true}) {
        INFO(channels << " channels, ground state " << has_ground);
        SparseFeatures input = random_features(context, twin.rules.input(), channels, has_ground, 1);
        input.active = rounded(context, input.active);
        if (has_ground) input.ground = rounded(context, *input.ground);
        const reference::Field dense = twin.dense_input(input, -INFINITY);
        const SparseFeatures output = max_pool(twin.rules, input);
        CHECK(output.ground.has_value() == has_ground);
        twin.check_output(output, twin.layer.max_pool(dense));

        const SparseFeatures gradient =
            random_features(context, twin.rules.output(), channels, has_ground, 2);
        const std::vector<float> found = all_rows(max_pool_backward(twin.rules, input, gradient));
        CHECK(found.size() == all_rows(input).size());
        check_close(found,
                    collect(twin.input, twin.layer.max_pool_backward(dense, twin.dense_gradient(gradient))),
                    "the gradient");
    }
}

/// The regions are read off the rule book of a full grid.
Twin fractional_twin(const Context& context, const Sites& sites, const FractionalFilter& filter) {
    const RuleBook full(scattered_sites(context, sites.grid(), 1), filter);
    const std::vector<std::int32_t> rows = full.rows().download<std::int32_t>();
    const std::vector<std::int32_t> inputs = full.input().coordinates().download<std::int32_t>();
    const std::vector<std::int32_t> outputs = full.output().coordinates().download<std::int32_t>();
    const std::size_t dimensions = sites.grid().dimensions;
    const std::vector<int> unknown(static_cast<std::size_t>(filter.output_size.at(0)));
    reference::Window window{std::vector(dimensions, unknown), std::vector(dimensions, 2),
                             std::vector(dimensions, 1)};
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        const auto corner = static_cast<std::size_t>(rows[i / dimensions * full.taps()]);
        window.starts[i % dimensions][static_cast<std::size_t>(outputs[i])] =
            inputs[corner * dimensions + i % dimensions];
    }
    return {RuleBook(sites, filter), window, true};
}

}  // namespace

TEST_CASE("a small max pooling equals the dense one" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Sites sites = scattered_sites(context, {2, Lattice::cubic, {7}}, 0.3);
        check_pooling(context, twin_of(sites, {.stride = {2}}), 18);
    }
}

TEST_CASE("max pooling equals the dense one on each lattice, ties included") {
    const std::vector<Filter> filters{{.stride = {2}},
                                      {.size = {2}, .stride = {2}},
                                      {.sites = OutputSites::submanifold},
                                      {.size = {1}, .stride = {2}, .sites = OutputSites::floored}};
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        for_each_lattice(context, filters, [&](const Twin& twin) { check_pooling(context, twin, 5); });
        for (const double chance : {0.0, 0.97}) {
            const Sites sites = scattered_sites(context, {2, Lattice::cubic, {47}}, chance);
            check_pooling(context, twin_of(sites, {.size = {7}, .stride = {2}}), 16);
            check_pooling(context, twin_of(sites, {.stride = {2}}), 83);
        }
    }
}

TEST_CASE("fractional max pooling equals the dense one") {
    const Context& context = shared_context();
    for (const std::size_t dimensions : {2U, 3U, 4U}) {
        const Sites sites = scattered_sites(context, {dimensions, Lattice::cubic, {8}}, 0.2, 2);
        check_pooling(context, fractional_twin(context, sites, {{5}, dimensions}), 6);
    }
}

TEST_CASE("max pooling's gradient matches its finite difference") {
    const Context& context = shared_context();
    const RuleBook rules(scattered_sites(context, {3, Lattice::cubic, {7}}, 0.2), Filter{.stride = {2}});
    // The values lie farther apart than the step moves them.
    const std::size_t sites = rules.input().size();
    std::vector<float> levels(sites);
    std::iota(levels.begin(), levels.end(), 0.0F);
    std::ranges::shuffle(levels, std::mt19937(3));
    const SparseFeatures at{Array::upload(context, levels, {sites, 1}),
                            Array::upload(context, std::vector{static_cast<float>(sites) - 5.5F})};
    const SparseFeatures along = random_features(context, rules.input(), 1, true, 1);
    const SparseFeatures gradient = random_features(context, rules.output(), 1, true, 2);
    const auto loss = [&](float distance) {
        return dot(all_rows(max_pool(rules, {moved(context, at.active, along.active, distance),
                                             moved(context, *at.ground, *along.ground, distance)})),
                   all_rows(gradient));
    };
    const double slope = dot(all_rows(max_pool_backward(rules, at, gradient)), all_rows(along));
    CHECK((loss(0.2F) - loss(-0.2F)) / 0.4 == doctest::Approx(slope).epsilon(1e-3));
}

TEST_CASE("max pooling names what does not fit") {
    const Context& context = shared_context();
    const RuleBook rules(scattered_sites(context, {2, Lattice::cubic, {5}}, 1), Filter{.stride = {2}});
    const SparseFeatures input = random_features(context, rules.input(), 3, false, 1);
    constexpr auto invalid = ErrorCode::invalid_argument;
    check_error(
        [&] {
            max_pool(rules, {random_array(context, {4, 3}, 1)});
        },
        invalid, {"max_pool", "[25, 3]"});
    check_error([&] { max_pool_backward(rules, input, input); }, invalid, {"gradient", "[4, 3]"});
}
