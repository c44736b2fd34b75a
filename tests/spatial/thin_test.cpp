#include <cfloat>

#include "reference/analysis.hpp"
#include "spatial/scans.hpp"
#include "spatial/searches.hpp"

namespace pointcl::test {
namespace {

Indices thinned(const reference::Cloud& points, double size, const Context& context = shared_context()) {
    return voxel_thin(context, PointView(points), size).download<std::int32_t>();
}

void check_thinning(const reference::Cloud& points, double size) {
    const Indices expected = reference::voxel_thin(points, size);
    for (const std::string& layout : layouts)
        CHECK(thinned(points, size, shared_context(layout)) == expected);
}

reference::Cloud rows_of(const reference::Cloud& points, const Indices& rows) {
    reference::Cloud chosen;
    for (const std::int32_t row : rows) chosen.push_back(points.at(row));
    return chosen;
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("thinning, worked by hand") {
        // The voxels' centres are at -1.5, 1.5 and 4.5.
        CHECK(thinned(on_x_axis({3, -3, 2, NAN, 1, -0.1, -0.0, FLT_MAX}), 3) == Indices{0, 2, 5});
        CHECK(thinned(on_x_axis({NAN, INFINITY}), 1).empty());
        CHECK(thinned({}, 1).empty());
    }

    TEST_CASE("thinning equals the reference at both widths") {
        check_thinning(reference::messy_cloud(700), 0.75);
    }
}

TEST_CASE("thinning of random clouds equals the reference") {
    for (unsigned seed = 0; seed < 30; ++seed) {
        INFO("seed ", seed);
        check_thinning(reference::messy_cloud(1 + seed * 311, seed),
                       std::array{1e-5, 1e-3, 0.5, 1.0, 1e9}[seed % 5]);
    }
}

TEST_CASE("thinning tells apart what float32 cannot") {
    CHECK(thinned({{5e6 + 0.25, 0, 0}, {5e6 + 0.25 + 1e-9, 0, 0}, {5e6 - 1e-9, 0, 0}}, 1) == Indices{1, 2});
}

TEST_CASE("voxels that differ in one bit of one axis stay apart") {
    reference::Cloud points(1);
    for (std::size_t bit = 0; bit < 41; ++bit) {
        for (std::size_t axis = 0; axis < 6; ++axis)
            points.emplace_back()[axis % 3] = std::ldexp(axis < 3 ? 1 : -1, static_cast<int>(bit));
    }
    CHECK(thinned(points, 1).size() == points.size());
}

TEST_CASE("strays and 100,000 copies change nothing else") {
    auto points = reference::even_cloud(20'000);
    points.insert(points.end(), 100'000, {0.3, 0.3, 0.3});
    points.push_back({-5e6, 5e6, 5e6});
    points.push_back({5e6, -5e6, -5e6});
    check_thinning(points, 0.001);
    check_thinning(points, 0.1);
}

TEST_CASE("thinning what is left of the parts equals thinning the whole") {
    const auto points = reference::messy_cloud(6000);
    reference::Cloud left;
    for (auto begin = points.begin(); begin != points.end(); begin += 1500) {
        const reference::Cloud part(begin, begin + 1500), kept = rows_of(part, thinned(part, 1));
        left.insert(left.end(), kept.begin(), kept.end());
    }
    CHECK(rows_of(left, thinned(left, 1)) == rows_of(points, thinned(points, 1)));
}

TEST_CASE("thinning takes 32 bytes a point") {
    const auto points = reference::lattice(100, 100, 1, 1);
    CHECK(thinned(points, 1, Context({.memory_budget = 320'000})).size() == points.size());
    check_error([&] { thinned(points, 1, Context({.memory_budget = 319'999})); }, ErrorCode::out_of_memory,
                {"320000"});
}

TEST_CASE("thinning refuses a size that numbers no voxels") {
    for (const double size : {0.0F, -1.0F, NAN, INFINITY})
        check_error([&] { thinned({}, size); }, ErrorCode::invalid_argument, {"positive and finite"});
    for (const double size : {1e-6, 1e-320})
        check_error(
            [&] {
                thinned(on_x_axis({0, -5e6}), size);
            },
            ErrorCode::invalid_argument, {"too small", "-5000000"});
}

TEST_CASE("thinning of real scans" * doctest::skip(no_real_data())) {
    for (const char* name : scan_names) {
        INFO(name);
        check_thinning(real_scan(name), 0.5);
    }
}

}  // namespace pointcl::test
