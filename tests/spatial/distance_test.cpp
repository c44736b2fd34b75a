#include "reference/analysis_judge.hpp"
#include "spatial/scans.hpp"
#include "spatial/searches.hpp"

namespace pointcl::test {
namespace {

Floats distances_of(const reference::Cloud& points, const reference::Cloud& queries,
                    const Context& context = shared_context()) {
    return nearest_distances(index_of(points, context), PointView(queries)).download<float>();
}

std::string distance_fault(const reference::Cloud& points, const reference::Cloud& queries,
                           const Context& context, std::size_t samples = 500) {
    return reference::nearest_distances_fault(
        {points, index_of(points, context).origin(), &queries, queries.size() / samples + 1},
        distances_of(points, queries, context));
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("cloud-to-cloud distances equal the reference at both widths") {
        for (const std::string& layout : layouts) {
            CHECK(distance_fault(reference::messy_cloud(150), reference::messy_cloud(70, 2),
                                 shared_context(layout)) == "");
        }
    }

    TEST_CASE("nothing is infinitely far, and an invalid query has no distance") {
        for (const std::string& layout : layouts) {
            for (const reference::Cloud& nothing : {reference::Cloud(), on_x_axis({NAN})}) {
                const Floats found = distances_of(nothing, on_x_axis({1, NAN}), shared_context(layout));
                CHECK(found.at(0) == INFINITY);
                CHECK(std::isnan(found.at(1)));
            }
        }
        CHECK(distances_of(on_x_axis({1}), {}).empty());
    }
}

TEST_CASE("queries on the device may have an origin of their own") {
    const Index index = index_of({{500'000, 5'000'000, 0}, {500'000, 5'000'000.03, 0}});
    const reference::Cloud queries{{500'000, 5'000'000.01, 0}, {500'003, 4'999'996, 0}};
    const Points points(shared_context(), PointView(queries), {500'001, 5'000'000, 0});
    const Floats found = nearest_distances(index, points).download<float>();
    CHECK(found.at(0) == doctest::Approx(0.01));
    CHECK(found.at(1) == doctest::Approx(5));
    check_error([&] { nearest_distances(index, Points(shared_context(layouts[1]), PointView(queries))); },
                ErrorCode::invalid_argument, {"nearest_distances"});
}

TEST_CASE("distances between random clouds agree with the reference") {
    for (unsigned seed = 0; seed < 24; ++seed) {
        INFO("seed ", seed);
        CHECK(distance_fault(reference::messy_cloud(5 + seed * 131, seed),
                             reference::messy_cloud(2400 - seed * 101, seed + 50),
                             shared_context(layouts[seed % 2])) == "");
    }
}

TEST_CASE("distances between the halves of real scans" * doctest::skip(no_real_data())) {
    for (const char* name : scan_names) {
        std::array<reference::Cloud, 2> halves;
        for (std::size_t row = 0; const auto& point : real_scan(name)) halves[row++ % 2].push_back(point);
        for (const std::string& layout : layouts) {
            INFO(name, " ", layout);
            CHECK(distance_fault(halves[0], halves[1], shared_context(layout), 100) == "");
        }
    }
}

}  // namespace pointcl::test
