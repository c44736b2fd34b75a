#include <cmath>

#include "spatial/searches.hpp"

namespace pointcl::test {
namespace {

void check_radius(const reference::Cloud& points, const reference::Cloud& queries, double radius,
                  const Context& context) {
    const Index index = index_of(points, context);
    const reference::Judge self{points, index.origin(), nullptr, points.size() / 300 + 1};
    const reference::Judge separate{points, index.origin(), &queries};
    INFO(points.size(), " points, radius ", radius);
    CHECK(fault_in(radius_search(index, radius), self, radius) == "");
    CHECK(fault_in(radius_search(index, PointView(queries), radius), separate, radius) == "");
    CHECK(self.counts(radius, radius_count(index, radius).download<std::int64_t>()) == "");
    CHECK(separate.counts(radius, radius_count(index, PointView(queries), radius).download<std::int64_t>()) ==
          "");
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("radius search and count equal the reference at both widths") {
        for (const std::string& layout : layouts) {
            check_radius(reference::messy_cloud(150), reference::messy_cloud(21, 5), 3,
                         shared_context(layout));
            check_radius({}, on_x_axis({1, NAN}), 1, shared_context(layout));
            check_radius(on_x_axis({NAN}), {}, 1, shared_context(layout));
        }
    }

    TEST_CASE("the radius is inclusive") {
        const Index index = index_of({{0, 0, 0}, {3, 4, 0}});
        CHECK(radius_search(index, 5).indices().download<std::int32_t>() == Indices{1, 0});
        CHECK(radius_count(index, 4.9999).download<std::int64_t>() == Counts{0, 0});
    }
}

TEST_CASE("radii from zero to infinity on random clouds") {
    for (unsigned seed = 0; seed < 30; ++seed) {
        const double radius = std::array{0.0, 0.0005, 0.5, 4.0, reference::infinity}[seed % 5];
        check_radius(reference::messy_cloud(1 + seed * 61, seed), reference::messy_cloud(50, seed + 100),
                     radius, shared_context(layouts[seed % 2]));
    }
    check_error([] { radius_count(index_of({}), -1); }, ErrorCode::invalid_argument, {"radius", "-1"});
}

TEST_CASE("on a 1 cm lattice, the point 10 m off alone has no neighbour") {
    auto points = reference::lattice(30, 30, 3, 0.01, {500'000, 5'000'000, 100});
    points.push_back({500'010, 5'000'000, 100});
    const Counts counts = radius_count(index_of(points), 0.01).download<std::int64_t>();
    CHECK(std::ranges::count(counts, 0) == 1);
    CHECK(counts.back() == 0);
    CHECK(std::ranges::count(counts, 6) == 28 * 28);
}

TEST_CASE("lists beyond the budget come in pieces") {
    const Context tight({.memory_budget = 2'000'000});
    check_radius(reference::even_cloud(10'000), reference::even_cloud(100, 2), 0.15, tight);
    CHECK(tight.peak_memory() <= 2'000'000);
}

TEST_CASE("a radius that covers the cloud reports progress, and can be cancelled") {
    double reached = 0;
    const Context context({.progress = [&](std::string_view stage, double fraction) {
        if (stage == "collect") reached = fraction;
        return reached == 0;
    }});
    const Index index = index_of(reference::even_cloud(12'000), context);
    CHECK(radius_count(index, 2).download<std::int64_t>() == Counts(12'000, 11'999));
    check_error([&] { radius_search(index, 2); }, ErrorCode::cancelled);
    CHECK(reached > 0);
    CHECK(reached < 1);
}

}  // namespace pointcl::test
