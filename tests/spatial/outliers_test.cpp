#include <numbers>

#include "reference/analysis.hpp"
#include "reference/analysis_judge.hpp"
#include "spatial/scans.hpp"
#include "spatial/searches.hpp"

namespace pointcl::test {
namespace {

using Marks = std::vector<std::uint8_t>;

Marks marks_of(const Index& index, const StatisticalOutlierOptions& options) {
    return statistical_outliers(index, options).download<std::uint8_t>();
}

Marks sparse_marks_of(const Index& index, const RadiusOutlierOptions& options) {
    return radius_outliers(index, options).download<std::uint8_t>();
}

std::string statistical_fault(const reference::Cloud& points, const StatisticalOutlierOptions& options,
                              const Context& context) {
    const Index index = index_of(points, context);
    return reference::statistical_outliers_fault({points, index.origin()}, options.k, options.multiplier,
                                                 marks_of(index, options));
}

std::string radius_fault(const reference::Cloud& points, const RadiusOutlierOptions& options,
                         const Context& context, std::size_t samples = 500) {
    const Index index = index_of(points, context);
    return reference::radius_outliers_fault({points, index.origin(), nullptr, points.size() / samples + 1},
                                            options.radius, options.min_neighbors,
                                            sparse_marks_of(index, options));
}

/// For clouds too large for the reference: it takes the library's spacings, which have their own tests, and
/// counts the marks that are wrong by more than a millionth of the threshold.
std::size_t wrong_marks(const Index& index) {
    const Floats found = density(index, {8, DensityMeasure::spacing}).download<float>();
    const double threshold = reference::outlier_threshold(std::vector<double>(found.begin(), found.end()), 2);
    const Marks marks = marks_of(index, {});
    CHECK(std::ranges::count(marks, 1) > 0);
    std::size_t wrong = 0;
    for (std::size_t row = 0; row < found.size(); ++row)
        wrong += marks.at(row) != (found[row] > threshold) && !(std::abs(found[row] / threshold - 1) < 1e-6);
    return wrong;
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("outliers, worked by hand") {
        // The spacings are 1, 1, 1, 1 and 6. Their mean is 2, and their sample deviation 2.236.
        const Index index = index_of(on_x_axis({0, 1, NAN, 2, 3, 9}));
        CHECK(marks_of(index, {1, 1.78}) == Marks{0, 0, 0, 0, 0, 1});
        CHECK(marks_of(index, {1, 1.79}) == Marks(6));
        CHECK(sparse_marks_of(index, {1, 2}) == Marks{1, 0, 0, 0, 1, 1});
        CHECK(sparse_marks_of(index, {1, 1}) == Marks{0, 0, 0, 0, 0, 1});
        CHECK(sparse_marks_of(index, {1, 0}) == Marks(6));
        CHECK(sparse_marks_of(index, {INFINITY, 4}) == Marks(6));
        CHECK(sparse_marks_of(index, {INFINITY, INT32_MAX}) == Marks{1, 1, 0, 1, 1, 1});
        CHECK(sparse_marks_of(index_of({{0, 0, 0}, {3, 4, 0}}), {5, 1}) == Marks(2));
        CHECK(sparse_marks_of(index_of(on_x_axis({2, 2, 3})), {0, 1}) == Marks{0, 0, 1});
        CHECK(sparse_marks_of(index_of(on_x_axis({NAN})), {}) == Marks(1));
    }

    TEST_CASE("outliers equal the reference at both widths") {
        const auto points = reference::messy_cloud(290);
        for (const std::string& layout : layouts) {
            CHECK(statistical_fault(points, {10, 0.1}, shared_context(layout)) == "");
            CHECK(radius_fault(points, {}, shared_context(layout)) == "");
            CHECK(radius_fault(points, {10, 240}, shared_context(layout)) == "");
        }
    }
}

TEST_CASE("a point 10 m off a 1 cm lattice is the only outlier") {
    auto points = reference::lattice(40, 40, 10, 0.01, {500'000, 5'000'000, 0});
    points.push_back({500'000, 5'000'000, 10.09});
    Marks expected(points.size());
    expected.back() = 1;
    for (const std::string& layout : layouts) {
        const Index index = index_of(points, shared_context(layout));
        CHECK(marks_of(index, {}) == expected);
        CHECK(sparse_marks_of(index, {}) == expected);
        CHECK(sparse_marks_of(index, {0.01, 3}) == expected);
    }
}

TEST_CASE("equal spacings have no outliers, however they round") {
    reference::Cloud ring(5000);
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const double angle = 2 * std::numbers::pi * static_cast<double>(i) / 5000;
        ring[i] = {500'000 + 30 * std::cos(angle), 5'000'000 + 30 * std::sin(angle), 7};
    }
    for (const std::string& layout : layouts) {
        const Context& context = shared_context(layout);
        for (const double multiplier : {0, 2}) {
            CHECK(marks_of(index_of(ring, context), {8, multiplier}) == Marks(5000));
            CHECK(marks_of(index_of(reference::lattice(50, 50, 2, 0.01), context), {1, multiplier}) ==
                  Marks(5000));
            CHECK(marks_of(index_of(reference::Cloud(5000, {1, 2, 3}), context), {8, multiplier}) ==
                  Marks(5000));
        }
    }
}

TEST_CASE("outliers of random clouds agree with the reference") {
    for (unsigned seed = 0; seed < 24; ++seed) {
        const Context& context = shared_context(layouts[seed % 2]);
        const auto messy = reference::messy_cloud(60 + seed * 71, seed);
        auto even = reference::even_cloud(messy.size(), seed);
        for (auto& point : even) {
            for (double& coordinate : point) coordinate *= std::array{1.0, 1e-15, 1e17}[seed % 3];
        }
        INFO("seed ", seed);
        for (const auto& points : {messy, even})
            CHECK(statistical_fault(points, {seed < 12 ? 8 : 30, seed % 5 / 2.0}, context) == "");
        CHECK(radius_fault(messy, {0.5, static_cast<int>(seed)}, context) == "");
        CHECK(radius_fault(messy, {6, static_cast<int>(messy.size() / 2)}, context) == "");
    }
}

TEST_CASE("the threshold is accurate over many runs, and beside a far stray") {
    auto points = reference::even_cloud(200'000);
    CHECK(wrong_marks(index_of(points)) == 0);
    points.push_back({1e6, 0, 0});
    CHECK(wrong_marks(index_of(points)) == 0);
}

TEST_CASE("outliers refuse what has no answer") {
    CHECK(marks_of(index_of({}), {}).empty());
    CHECK(sparse_marks_of(index_of({}), {}).empty());
    const Index index = index_of(on_x_axis({0, 1, 1, NAN}));
    check_error([&] { marks_of(index, {}); }, ErrorCode::invalid_data, {"outliers", "k = 8", "has 3"});
    check_error([&] { marks_of(index, {0}); }, ErrorCode::invalid_argument, {"k must"});
    for (const double multiplier : {-1.0F, NAN, INFINITY})
        check_error([&] { marks_of(index, {1, multiplier}); }, ErrorCode::invalid_argument, {"multiplier"});
    check_error([&] { sparse_marks_of(index, {NAN}); }, ErrorCode::invalid_argument, {"radius must"});
    check_error([&] { sparse_marks_of(index, {1, -1}); }, ErrorCode::invalid_argument, {"min_neighbors"});
}

TEST_CASE("outliers of real scans" * doctest::skip(no_real_data())) {
    for (const char* name : scan_names) {
        const auto points = real_scan(name);
        for (const std::string& layout : layouts) {
            INFO(name, " ", layout);
            const Context& context = shared_context(layout);
            CHECK(statistical_fault({points.begin(), points.begin() + 3000}, {}, context) == "");
            CHECK(radius_fault(points, {0.3, 4}, context, 50) == "");
        }
        CHECK(wrong_marks(index_of(points)) == 0);
    }
}

}  // namespace pointcl::test
