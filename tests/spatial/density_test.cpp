#include <cmath>
#include <numbers>

#include <pointcl/io.hpp>

#include "spatial/searches.hpp"
#include "support/files.hpp"

namespace pointcl::test {
namespace {

std::string density_fault(const reference::Cloud& points, const DensityOptions& options,
                          const Context& context, std::size_t samples = 500) {
    const Index index = index_of(points, context);
    return reference::Judge{points, index.origin(), nullptr, points.size() / samples + 1}.density(
        options.k, static_cast<reference::Measure>(options.measure.value_or(DensityMeasure::inverse_sum)),
        density(index, options).download<float>(), options.distinct);
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("the measures, worked by hand") {
        const Index index = index_of(on_x_axis({0, 1, 3, 7}));
        const auto first = [&](const DensityOptions& options) {
            return density(index, options).download<float>()[0];
        };
        constexpr double pi = std::numbers::pi;
        CHECK(first({2}) == doctest::Approx(1.0 / 4));
        CHECK(first({2, DensityMeasure::spacing}) == doctest::Approx(2));
        CHECK(first({2, DensityMeasure::surface}) == doctest::Approx(2 / (9 * pi)));
        CHECK(first({2, DensityMeasure::volume}) == doctest::Approx(2 / (36 * pi)));
        CHECK(first({.radius = 3}) == doctest::Approx(3 / (9 * pi)));
        CHECK(first({.measure = DensityMeasure::volume, .radius = 3}) == doctest::Approx(3 / (36 * pi)));
    }

    TEST_CASE("density equals the reference by both methods at both widths") {
        const auto points = reference::messy_cloud(180);
        for (const std::string& layout : layouts) {
            for (const SearchMethod method : methods) {
                const bool distinct = method == SearchMethod::partitioned;
                CHECK(density_fault(points, {.method = method, .distinct = distinct},
                                    shared_context(layout)) == "");
            }
        }
    }

    TEST_CASE("coincident points give infinity, unless they count once") {
        const Index index = index_of(on_x_axis({0, 0, -0.0, 1, 4}));
        CHECK(count_duplicates(index) == 2);
        CHECK(density(index, {.k = 2}).download<float>()[0] == INFINITY);
        const Floats once = density(index, {.k = 2, .distinct = true}).download<float>();
        for (std::size_t row = 0; row < 3; ++row) CHECK(once[row] == doctest::Approx(0.2));
        const DensityOptions ball{.measure = DensityMeasure::surface, .radius = 1, .distinct = true};
        CHECK(density(index, ball).download<float>()[1] == doctest::Approx(2 / std::numbers::pi));
    }
}

TEST_CASE("random clouds agree with the reference in every measure") {
    for (unsigned seed = 0; seed < 64; ++seed) {
        const auto points = reference::messy_cloud(80 + seed * 53, seed);
        const Context& context = shared_context(layouts[seed / 8 % 2]);
        const DensityOptions options{.k = seed < 32 ? 10 : 30,
                                     .measure = static_cast<DensityMeasure>(seed % 4),
                                     .method = methods[seed / 4 % 2],
                                     .distinct = seed / 16 % 2 == 1};
        INFO("seed ", seed);
        // Points that differ by less than float32 can hold coincide on the device.
        reference::Cloud rounded = points;
        for (auto& point : rounded)
            std::ranges::transform(point, point.begin(),
                                   [](double v) { return std::round(v * 8192) / 8192; });
        CHECK(density_fault(options.distinct ? rounded : points, options, context) == "");
        const auto valid = static_cast<std::size_t>(std::ranges::count_if(rounded, reference::is_valid));
        CHECK(count_duplicates(index_of(rounded, context)) == valid - reference::distinct(rounded).size());
    }
}

TEST_CASE("density refuses what has no answer") {
    CHECK(density(index_of({})).download<float>().empty());
    const Index index = index_of(on_x_axis({0, 1, 1, NAN}));
    check_error([&] { density(index, {.k = 7}); }, ErrorCode::invalid_data, {"k = 7", "has 3"});
    check_error([&] { density(index, {.k = 2, .distinct = true}); }, ErrorCode::invalid_data,
                {"distinct", "has 2"});
    check_error([&] { density(index_of(on_x_axis({NAN})), {.distinct = true}); }, ErrorCode::invalid_data,
                {"has 0"});
    check_error([&] { density(index, {.measure = DensityMeasure::spacing, .radius = 1}); },
                ErrorCode::invalid_argument, {"surface"});
    check_error([&] { density(index, {.measure = DensityMeasure::volume, .radius = 0}); },
                ErrorCode::invalid_argument, {"positive"});
}

TEST_CASE("density and kNN of real scans" * doctest::skip(no_real_data())) {
    for (const char* name : {"LPine1_demo.laz", "lone-star.laz", "bcts_3.laz"}) {
        const auto points =
            reference::to_cloud(io::read(real_data() / "scans" / name, {.coordinates_only = true}).xyz);
        for (const std::string& layout : layouts) {
            INFO(name, " ", layout);
            CHECK(density_fault(points, {}, shared_context(layout), 300) == "");
            CHECK(knn_fault(points, {}, shared_context(layout), 100) == "");
        }
    }
}

}  // namespace pointcl::test
