#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "reference/dense_lattice.hpp"
#include "reference/features.hpp"
#include "support/contexts.hpp"

/// Single sparse layers, each beside its twin on a dense grid.
namespace pointcl::test::twins {

/// Each site of each cloud is active with that chance. They come in no order.
inline Sites scattered_sites(const Context& context, const SiteGrid& grid, double chance,
                             std::size_t clouds = 1) {
    std::mt19937 random(7);
    const int side = grid.size.at(0);
    std::vector<int> cells(static_cast<std::size_t>(std::lround(std::pow(side, grid.dimensions))));
    std::iota(cells.begin(), cells.end(), 0);
    std::vector<std::int32_t> coordinates;
    Offsets offsets{0};
    for (std::size_t cloud = 0; cloud < clouds; ++cloud) {
        std::ranges::shuffle(cells, random);
        for (int cell : cells) {
            std::vector<int> site;
            for (; site.size() < grid.dimensions; cell /= side) site.push_back(cell % side);
            const bool fits = grid.lattice == Lattice::cubic || std::reduce(site.begin(), site.end()) < side;
            if (!fits || !std::bernoulli_distribution(chance)(random)) continue;
            coordinates.insert(coordinates.end(), site.begin(), site.end());
        }
        offsets.push_back(static_cast<std::int64_t>(coordinates.size() / grid.dimensions));
    }
    const Shape shape{coordinates.size() / grid.dimensions, grid.dimensions};
    return Sites(Array::upload(context, coordinates, shape), grid, offsets);
}

inline Array random_array(const Context& context, const Shape& shape, unsigned seed) {
    const std::size_t size = std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
    return Array::upload(context, reference::random_table(size, 1, seed).values, shape);
}

inline SparseFeatures random_features(const Context& context, const Sites& sites, std::size_t channels,
                                      bool has_ground, unsigned seed) {
    SparseFeatures features{random_array(context, {sites.size(), channels}, seed)};
    if (has_ground) features.ground = random_array(context, {channels}, seed + 100);
    return features;
}

/// The rows of the sites, and then the ground state.
inline std::vector<float> all_rows(const SparseFeatures& features) {
    std::vector<float> rows = features.active.download<float>();
    if (features.ground) std::ranges::copy(features.ground->download<float>(), std::back_inserter(rows));
    return rows;
}

inline double dot(const std::vector<float>& one, const std::vector<float>& other) {
    return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

inline Array moved(const Context& context, const Array& array, const Array& direction, float distance) {
    std::vector<float> values = array.download<float>();
    std::ranges::transform(values, direction.download<float>(), values.begin(),
                           [&](float value, float step) { return value + distance * step; });
    return Array::upload(context, values, array.shape());
}

/// Compares as many values as were found.
template <class Found>
void check_close(const std::vector<Found>& found, const std::vector<double>& wanted,
                 const std::string& what) {
    REQUIRE(found.size() <= wanted.size());
    double scale = 1;
    for (const double value : wanted) scale = std::max(scale, std::abs(value));
    for (std::size_t i = 0; i < found.size(); ++i) {
        if (std::abs(found[i] - wanted[i]) <= 2e-5 * scale) continue;
        FAIL_CHECK(fmt::format("value {} of {} is {}, not {}", i, what, found[i], wanted[i]));
        return;
    }
}

inline reference::DenseGrid dense_grid(const Sites& sites) {
    return {sites.grid().size, sites.grid().lattice == Lattice::tetrahedral,
            sites.coordinates().download<std::int32_t>(), sites.offsets()};
}

struct Twin {
    RuleBook rules;
    reference::DenseGrid input;
    reference::DenseGrid output;
    reference::DenseLayer layer;
    bool is_reached;  ///< Whether the result holds in every cell, and not only at the output's sites.

    Twin(const RuleBook& book, const reference::Window& window, bool reaches)
        : rules(book),
          input(dense_grid(book.input())),
          output(dense_grid(book.output())),
          layer(input, output, window),
          is_reached(reaches) {}

    [[nodiscard]] Twin inverse() const {
        Twin twin = *this;
        twin.rules = rules.inverse();
        std::swap(twin.input, twin.output);
        twin.layer = layer.transposed();
        twin.is_reached = false;
        return twin;
    }

    /// Without a ground state, the other cells hold `fill`.
    [[nodiscard]] reference::Field dense_input(const SparseFeatures& features, float fill) const {
        const std::vector<float> filled(features.active.shape()[1], fill);
        return spread(input, features.active.download<float>(),
                      features.ground ? features.ground->download<float>() : filled);
    }

    /// The ground state's gradient counts once, and goes to the cell outside.
    [[nodiscard]] reference::Field dense_gradient(const SparseFeatures& gradient) const {
        const std::vector<float> zeros(gradient.active.shape()[1]);
        reference::Field field = spread(output, gradient.active.download<float>(), zeros);
        const std::vector<float> ground = gradient.ground ? gradient.ground->download<float>() : zeros;
        std::ranges::copy_backward(ground, field.values.end());
        return field;
    }

    void check_output(const SparseFeatures& found, const reference::Field& wanted) const {
        REQUIRE(found.active.shape() == Shape{output.active.size(), wanted.channels});
        std::vector<double> at_sites = collect(output, wanted);
        at_sites.resize(found.active.size());
        check_close(found.active.download<float>(), at_sites, "the output");
        if (!found.ground || !is_reached) return;
        reference::Field everywhere =
            spread(output, found.active.download<float>(), found.ground->download<float>());
        for (std::size_t i = 0; i < everywhere.values.size(); ++i) {
            if (!output.holds(i / wanted.channels)) everywhere.values[i] = wanted.values[i];
        }
        check_close(everywhere.values, wanted.values, "the dense output");
    }
};

inline Twin twin_of(const Sites& sites, const Filter& filter) {
    const RuleBook rules(sites, filter);
    const SiteGrid& grid = rules.output().grid();
    const int centre_share = grid.lattice == Lattice::cubic ? 2 : static_cast<int>(grid.dimensions) + 1;
    reference::Window window;
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        const auto of = [&](const PerAxis& values) { return values[axis % values.size()]; };
        const int centre = (of(filter.size) - (grid.lattice == Lattice::cubic ? 0 : 1)) / centre_share;
        const int padding =
            filter.sites == OutputSites::submanifold ? centre * of(filter.dilation) : of(filter.padding);
        window.size.push_back(of(filter.size));
        window.dilation.push_back(of(filter.dilation));
        std::vector<int>& starts = window.starts.emplace_back();
        for (int o = 0; o < grid.size[axis]; ++o) starts.push_back(o * of(filter.stride) - padding);
    }
    return {rules, window, filter.sites == OutputSites::reached};
}

/// Calls check(twin) for each kind of filter, on each lattice, in 2 to 4 dimensions.
template <class Check>
void for_each_lattice(const Context& context, const std::vector<Filter>& filters, const Check& check) {
    for (const Lattice lattice : {Lattice::cubic, Lattice::tetrahedral}) {
        for (const auto& [dimensions, side] : {std::pair<std::size_t, int>{2, 21}, {3, 9}, {4, 5}}) {
            const int size = lattice == Lattice::cubic ? side : side + 2;
            const Sites sites = scattered_sites(context, {dimensions, lattice, {size}}, 0.2, 2);
            for (const Filter& filter : filters) {
                INFO(fmt::format("lattice {}, {} dimensions, size {}, stride {}, sites {}",
                                 static_cast<int>(lattice), dimensions, filter.size, filter.stride,
                                 static_cast<int>(filter.sites)));
                check(twin_of(sites, filter));
            }
        }
    }
}

}  // namespace pointcl::test::twins
