#include <cfloat>
#include <cmath>
#include <random>

#include "spatial/searches.hpp"

namespace pointcl::test {

TEST_SUITE("small") {
    TEST_CASE("kNN equals the reference by both methods at both widths") {
        const auto points = reference::messy_cloud(203), queries = reference::messy_cloud(45, 7);
        for (const std::string& layout : layouts) {
            const Index index = index_of(points, shared_context(layout));
            for (const SearchMethod method : methods) {
                for (const int k : {10, 19}) {
                    INFO(layout, " brute=", method == SearchMethod::brute, " k=", k);
                    const KnnOptions options{k, method};
                    CHECK(fault_in(knn(index, options), {points, index.origin()}, options) == "");
                    CHECK(fault_in(knn(index, PointView(queries), options),
                                   {points, index.origin(), &queries}, options) == "");
                }
            }
        }
    }

    TEST_CASE("centimetres survive at projected coordinates") {
        const reference::Cloud points{
            {500000, 5000000.00, 0}, {500000, 5000000.01, 0}, {500000, 5000000.03, 0}};
        const Floats distances = knn(index_of(points), {.k = 1}).distances().download<float>();
        const Floats expected{0.01F, 0.01F, 0.02F};
        for (std::size_t row = 0; row < 3; ++row) CHECK(std::abs(distances[row] - expected[row]) < 1e-8);
    }

    TEST_CASE("an invalid point keeps its row and matches nothing") {
        for (const double bad : {double{NAN}, double{INFINITY}, double{FLT_MAX}, -1e300}) {
            const Index index = index_of(on_x_axis({0, bad, 1}));
            const Neighbors found = knn(index, {.k = 1});
            const Floats distances = found.distances().download<float>();
            CHECK(index.valid_points() == 2);
            CHECK(found.indices().download<std::int32_t>() == Indices{2, -1, 0});
            CHECK(distances[0] == 1);
            CHECK(std::isnan(distances[1]));
            CHECK(distances[2] == 1);
        }
    }

    TEST_CASE("a short row is padded") {
        const Neighbors found = knn(index_of(on_x_axis({1, 3})), PointView(on_x_axis({4})), {.k = 7});
        CHECK(found.indices().download<std::int32_t>() == Indices{1, 0, -1, -1, -1, -1, -1});
        CHECK(found.distances().download<float>() ==
              Floats{1, 3, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY});
    }

    TEST_CASE("no points give no rows, and no valid points give no neighbours") {
        CHECK(knn(index_of({})).indices().shape() == Shape{0, 10});
        CHECK(knn(index_of(on_x_axis({1})), PointView()).distances().download<float>().empty());
        const auto queries = on_x_axis({1, NAN});
        for (const SearchMethod method : methods) {
            for (const auto& points : {on_x_axis({}), on_x_axis({NAN, NAN}), on_x_axis({5})}) {
                const KnnOptions options{.method = method};
                CHECK(knn_fault(points, options) == "");
                CHECK(fault_in(knn(index_of(points), PointView(queries), options), {points, {}, &queries},
                               options) == "");
            }
        }
    }

    TEST_CASE("a far point finds its neighbour") {
        const Neighbors found = knn(index_of(on_x_axis({0, 1, 1e6})), {.k = 1});
        CHECK(found.indices().download<std::int32_t>()[2] == 1);
        CHECK(found.distances().download<float>()[2] == doctest::Approx(999999).epsilon(2e-7));
    }

    TEST_CASE("at most k within a radius are the nearest") {
        const Neighbors found =
            knn(index_of(on_x_axis({0.9, 0.8, 0.1})), PointView(on_x_axis({0})), {.k = 2, .radius = 1});
        CHECK(found.indices().download<std::int32_t>() == Indices{2, 1});
    }
}

TEST_CASE("random clouds, sizes and radii agree with the reference") {
    std::mt19937 random(11);
    for (unsigned seed = 0; seed < 96; ++seed) {
        const std::size_t count = 1 + random() % (seed % 3 == 0 ? 70 : 2500);
        const auto make = seed % 5 == 0 ? reference::nested_clusters : reference::messy_cloud;
        const auto points = make(count, seed), queries = make(random() % 100, seed + 1000);
        const KnnOptions options{std::array{10, 17, 20}[random() % 3], methods[seed % 2],
                                 random() % 3 == 0 ? 0.5 : INFINITY};
        const Context& context = shared_context(layouts[seed / 2 % 2]);
        INFO("seed ", seed);
        CHECK(knn_fault(points, options, context, 400) == "");
        // Queries with an origin of their own.
        const Index index = index_of(points, context);
        Vector3 origin = index.origin();
        origin[2] += seed % 5 == 0 ? 0 : 0.25;
        const Neighbors found = knn(index, Points(context, PointView(queries), origin), options);
        reference::Judge judge{points, index.origin(), &queries};
        judge.origin[2] += seed % 5 == 0 ? 0 : 30;  // the shift rounds once more
        CHECK(fault_in(found, judge, options) == "");
    }
}

TEST_CASE("every kind of list, up to the longest") {
    const auto points = reference::messy_cloud(3000);
    for (const int k : {1, 3, 16, 32, 33, 100, 700, max_k}) {
        CHECK_MESSAGE(knn_fault(points, {k}, shared_context("layout=cpu"), 300) == "", k);
    }
    for (const SearchMethod method : methods) {
        for (const std::string& layout : layouts)
            CHECK(knn_fault(points, {max_k, method}, shared_context(layout), 300) == "");
    }
    check_error([&] { knn(index_of(points), {max_k + 1}); }, ErrorCode::invalid_argument, {"1024", "1025"});
    check_error([&] { knn(index_of(points), {0}); }, ErrorCode::invalid_argument, {"k must"});
    check_error([&] { knn(index_of(points), {.radius = NAN}); }, ErrorCode::invalid_argument, {"radius"});
}

TEST_CASE("work-group sizes change no answer") {
    const auto points = reference::messy_cloud(5000);
    for (const char* tuning : {"layout=gpu,group=1,search_group=1", "layout=gpu,search_group=256",
                               "layout=cpu,group=64,search_group=64"}) {
        for (const SearchMethod method : methods) {
            CHECK_MESSAGE(knn_fault(points, {.method = method}, shared_context(tuning), 1000) == "", tuning);
        }
    }
}

TEST_CASE("a line, a plane, a lattice and nested clusters") {
    for (const auto& points : {reference::lattice(3000, 1, 1, 0.25), reference::lattice(1, 60, 50, 0.1),
                               reference::lattice(15, 15, 15, 1), reference::nested_clusters(100'000)}) {
        for (const std::string& layout : layouts)
            CHECK(knn_fault(points, {}, shared_context(layout), 500) == "");
    }
}

TEST_CASE("100,000 copies each of two points") {
    reference::Cloud points(200'000, {1, 2, 3});
    for (std::size_t row = 0; row < points.size(); row += 2) points[row][0] = 4;
    const Index index = index_of(points);
    const Neighbors found = knn(index, {.k = 8});
    CHECK(found.distances().download<float>() == Floats(8 * points.size(), 0));
    CHECK(fault_in(found, {points, index.origin(), nullptr, 997}, {.k = 8}) == "");
    CHECK(count_duplicates(index) == points.size() - 2);
}

TEST_CASE("a stray point at zero changes no other distance of a projected scan") {
    auto points = reference::even_cloud(1'000'000);
    for (auto& [x, y, z] : points) x = 500'000 + 300 * x, y = 5'000'000 + 300 * y;
    const Index clean = index_of(points);
    const Floats before = knn(clean, {.k = 1}).distances().download<float>();
    points.push_back({0, 0, 0});
    const Floats after = knn(index_of(points), {.k = 1}).distances().download<float>();
    CHECK(std::equal(before.begin(), before.end(), after.begin(),
                     [](float a, float b) { return std::abs(a - b) < 3e-5; }));
    CHECK(after.back() == doctest::Approx(reference::nearest_distances(points, {}, 2)[1]));
}

TEST_CASE("ties fall the same way on every run") {
    const auto points = reference::lattice(40, 40, 20, 1);
    const Indices first = knn(index_of(points)).indices().download<std::int32_t>();
    for (int run = 0; run < 5; ++run)
        CHECK((knn(index_of(points)).indices().download<std::int32_t>() == first));
}

TEST_CASE("a million points with k = 32 under a budget of 96 MB") {
    const auto points = reference::even_cloud(1'000'000);
    const Context tight({.memory_budget = 96'000'000});
    const Neighbors pieces = knn(index_of(points, tight), {.k = 32}),
                    whole = knn(index_of(points), {.k = 32});
    CHECK(tight.peak_memory() <= 96'000'000);
    CHECK((pieces.indices().download<std::int32_t>() == whole.indices().download<std::int32_t>()));
    CHECK((pieces.distances().download<float>() == whole.distances().download<float>()));

    check_error([&] { index_of(points, Context({.memory_budget = 45'048'575})); }, ErrorCode::out_of_memory,
                {"1000000 points", "45048576 bytes"});
    CHECK(knn_fault(points, {.k = 32}, Context({.memory_budget = 45'048'576}), 20) == "");
}

}  // namespace pointcl::test
