#include "reference/features.hpp"

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "support/contexts.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;
using reference::Table;

namespace {

Array upload(const Context& context, const Table& rows) {
    return Array::upload(context, rows.values, {rows.count, rows.width});
}

void check_search(const Context& context, const Table& rows, const FeatureKnnOptions& options) {
    const Neighbors found = feature_knn(upload(context, rows), options);
    const Offsets whole{0, static_cast<std::int64_t>(rows.count)};
    CHECK(reference::feature_knn_fault(rows, options.offsets.empty() ? whole : options.offsets, options.k,
                                       found.indices().download<std::int32_t>(),
                                       found.distances().download<float>()) == "");
}

void check_every_way(const Table& rows, FeatureKnnOptions options = {}) {
    for (const std::string& layout : layouts) {
        for (const SearchMethod method : methods) {
            INFO(layout << ", method " << static_cast<int>(method));
            options.method = method;
            check_search(shared_context(layout), rows, options);
        }
    }
}

}  // namespace

TEST_CASE("feature kNN keeps clouds apart, and pads short and invalid rows" * doctest::test_suite("small")) {
    Table rows = reference::random_table(90, 19);
    rows.values[5 * rows.width + 18] = NAN;
    rows.values[40 * rows.width] = -INFINITY;
    rows.values[41 * rows.width + 2] = 3e38F;
    check_every_way(rows, {.k = 5, .offsets = {0, 4, 4, 5, 90}});
}

TEST_CASE("feature kNN is exact at any width") {
    for (const std::size_t width : {0, 1, 3, 64, 131}) check_every_way(reference::random_table(333, width));
}

TEST_CASE("feature kNN is exact for the least and the greatest k") {
    for (const int k : {1, max_feature_k})
        check_search(shared_context(), reference::random_table(900, 8), {.k = k});
}

TEST_CASE("feature kNN is exact where norms and dot products cancel") {
    Table rows = reference::random_table(400, 24);
    SUBCASE("far from the origin") {
        for (float& value : rows.values) value += 1e5F;
    }
    SUBCASE("in two tight clusters far apart") {
        for (std::size_t i = 0; i < rows.values.size(); ++i)
            rows.values[i] += i / rows.width % 2 ? 3e3F : -3e3F;
    }
    SUBCASE("beside a stray") {
        std::fill_n(rows.values.begin(), rows.width, 1e15F);
    }
    check_every_way(rows);
}

TEST_CASE("feature kNN takes the lowest of equal rows") {
    for (const std::size_t distinct : {1, 3, 100}) {
        Table rows = reference::random_table(500, 9);
        for (std::size_t i = 0; i < rows.values.size(); ++i) rows.values[i] = rows.values[i % (distinct * 9)];
        check_every_way(rows);
    }
}

TEST_CASE("feature kNN never holds the matrix of all pairs") {
    const Context context({.memory_budget = 2 << 20});
    check_search(context, reference::random_table(2000, 16), {});
}

TEST_CASE("feature kNN is exact through CLBlast") {
    Table rows = reference::random_table(300, 33);
    rows.values[7] = NAN;
    check_search(shared_context(), rows, {.offsets = {0, 100, 300}, .backend = GemmBackend::clblast});
}

TEST_CASE("grouping, interpolation and sorting follow their indices" * doctest::test_suite("small")) {
    const Table rows = reference::random_table(6, 37);
    const std::vector<std::int32_t> indices{5, 0, 3, 2, -1, -1, -1, -1, -1, 4, 6, 4};
    const std::vector<float> distances{0, 0.5, 2, 1, INFINITY, INFINITY, NAN, NAN, NAN, 0.25, 1, 3};
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        const Neighbors neighbors(Array::upload(context, indices, {4, 3}),
                                  Array::upload(context, distances, {4, 3}));
        const Array grouped = group(upload(context, rows), neighbors.indices());
        CHECK(grouped.shape() == Shape{4, 3, 37});
        CHECK(reference::grouping_fault(rows, indices, grouped.download<float>()) == "");
        CHECK(reference::interpolation_fault(
                  rows, 3, indices, distances,
                  interpolate(upload(context, rows), neighbors).download<float>()) == "");
        CHECK(sort_neighbors(Array::upload(context, indices, {2, 6})).download<std::int32_t>() ==
              std::vector{0, 2, 3, 5, -1, -1, 4, 4, 6, -1, -1, -1});
    }
}

TEST_CASE("no features give empty results") {
    const Context& context = shared_context();
    const Array none = upload(context, {0, 5});
    const Neighbors found = feature_knn(none);
    CHECK(found.indices().shape() == Shape{0, 20});
    CHECK(group(none, found.indices()).shape() == Shape{0, 20, 5});
    CHECK(interpolate(none, found).shape() == Shape{0, 5});
    CHECK(sort_neighbors(found.indices()).shape() == Shape{0, 20});
}

TEST_CASE("operations on features name a wrong argument") {
    const Context& context = shared_context();
    const Array rows = upload(context, reference::random_table(4, 2));
    const Array indices = Array::upload(context, std::vector<std::int32_t>(6), {2, 3});
    constexpr auto invalid = ErrorCode::invalid_argument;
    check_error([&] { feature_knn(indices); }, invalid, {"float32", "int32"});
    check_error([&] { feature_knn(rows, {.k = 0}); }, invalid, {"256", "0"});
    check_error([&] { feature_knn(rows, {.offsets = {0, 5}}); }, invalid, {"offsets"});
    check_error([&] { feature_knn(rows, {.offsets = {0, 3, 2, 4}}); }, invalid, {"offsets"});
    check_error([&] { group(rows, rows); }, invalid, {"indices", "float32"});
    check_error([&] { interpolate(rows, {indices, rows}); }, invalid, {"distances", "[2, 3]"});
    check_error([&] { sort_neighbors(rows); }, invalid, {"int32"});
}
