#include "reference/analysis.hpp"
#include "reference/analysis_judge.hpp"
#include "spatial/scans.hpp"
#include "spatial/searches.hpp"

namespace pointcl::test {
namespace {

using reference::Point;

std::string normals_fault(const reference::Cloud& points, const NormalOptions& options,
                          const Context& context, std::size_t samples = 200) {
    const Index index = index_of(points, context);
    const Normals found = normals(index, options);
    return reference::normals_fault({points, index.origin(), nullptr, points.size() / samples + 1}, options.k,
                                    options.viewpoint, found.directions().download<float>(),
                                    found.curvatures().download<float>());
}

void check_flat(const reference::Cloud& points, const NormalOptions& options, const Point& expected,
                double tolerance = 1e-6) {
    for (const std::string& layout : layouts) {
        const Normals found = normals(index_of(points, shared_context(layout)), options);
        const Floats directions = found.directions().download<float>();
        double error = 0;  // a sum, which keeps a NaN
        for (std::size_t i = 0; i < 3 * points.size(); ++i)
            error += std::pow(directions.at(i) - expected[i % 3], 2);
        for (const float curvature : found.curvatures().download<float>()) error += std::abs(curvature);
        CHECK(std::sqrt(error / static_cast<double>(points.size())) < tolerance);
    }
}

/// The points, taken as coordinates along three other axes.
reference::Cloud along(const std::array<Point, 3>& axes, reference::Cloud points, const Point& corner = {}) {
    for (Point& point : points) {
        const auto [u, v, w] = point;
        for (std::size_t i = 0; i < 3; ++i)
            point[i] = corner[i] + u * axes[0][i] + v * axes[1][i] + w * axes[2][i];
    }
    return points;
}

/// A box of these sides about zero, turned at random.
reference::Cloud turned_box(std::size_t count, const Point& sides, unsigned seed) {
    reference::Cloud points = reference::even_cloud(count, seed);
    for (Point& point : points) {
        for (std::size_t i = 0; i < 3; ++i) point[i] = (point[i] - 0.5) * sides[i];
    }
    return along(reference::principal_axes(reference::even_cloud(4, seed + 1)), points);
}

}  // namespace

TEST_SUITE("small") {
    TEST_CASE("normals equal the reference by both methods at both widths") {
        const auto points = reference::messy_cloud(150);
        for (const std::string& layout : layouts) {
            CHECK(normals_fault(points, {}, shared_context(layout)) == "");
            CHECK(normals_fault(points, {10, Point{500'005, 5'000'005, -3}, SearchMethod::brute},
                                shared_context(layout)) == "");
        }
    }

    TEST_CASE("a slope's normals face up, or the viewpoint") {
        const Point corner{500'000, 5'000'000, 100};
        const auto slope = along({{{0.8, 0, 0.6}, {0, 1, 0}}}, reference::lattice(5, 4, 1, 0.01), corner);
        check_flat(slope, {}, {-0.6, 0, 0.8}, 1e-5);
        check_flat(slope, {.viewpoint = Point{500'000, 5'000'000, 100.01}}, {-0.6, 0, 0.8}, 1e-5);
        check_flat(slope, {.viewpoint = Point{500'000, 5'000'000, 99.99}}, {0.6, 0, -0.8}, 1e-5);
    }

    TEST_CASE("coincident and collinear points take the plane that faces best") {
        const reference::Cloud copies(13, {1, 2, 3}), row = reference::lattice(13, 1, 1, 0.1);
        check_flat(copies, {}, {0, 0, 1});
        check_flat(copies, {.viewpoint = Point{4, 2, -1}}, {0.6, 0, -0.8});
        check_flat(copies, {.viewpoint = copies[0]}, {0, 0, 1});
        check_flat(along({{{0.36, 0.48, 0.8}}}, row, {7, 8, 9}), {}, {-0.48, -0.64, 0.6});
        check_flat(along({{{0, 0, 1}}}, row), {}, {0, 1, 0});
        check_flat(row, {.viewpoint = Point{5, -3, 4}}, {0, -0.6, 0.8});
        check_flat(row, {.viewpoint = Point{5, 0, 0}}, {0, 0, 1});
    }
}

TEST_CASE("all of a wall faces one way") {
    auto sheet = reference::even_cloud(2000);
    check_flat(along({{{0.6, 0.8, 0}, {0, 0, 1}}}, sheet, {500'000, 5'000'000, 0}), {}, {-0.8, 0.6, 0}, 1e-5);
    check_flat(along({{{0, 1, 0}, {0, 0, 1}}}, sheet), {}, {1, 0, 0});
}

TEST_CASE("the curvature of a cube's corners is a third, and of a box's as its sides say") {
    const auto curvature = [](const reference::Cloud& corners) {
        return normals(index_of(corners), {.k = 7}).curvatures().download<float>().at(5);
    };
    const auto cube = reference::lattice(2, 2, 2, 1);
    CHECK(curvature(cube) == doctest::Approx(1.0 / 3));
    CHECK(curvature(along({{{3, 0, 0}, {0, 1, 0}, {0, 0, 2}}}, cube)) == doctest::Approx(1.0 / 14));
}

TEST_CASE("thin, long and round neighbourhoods of any size are as accurate as their coordinates") {
    const std::array<Point, 7> shapes{
        {{1, 1, 1}, {1, 1, 1e-5}, {1, 1, 0}, {1, 1e-2, 1e-3}, {1, 1e-4, 1e-6}, {1, 1e-4, 1e-4}, {1, 0, 0}}};
    for (unsigned seed = 0; seed < 840; ++seed) {
        Point sides = shapes[seed % 7];
        for (double& side : sides) side *= std::array{1.0, 1e-15, 1e17}[seed % 3];
        INFO("seed ", seed);
        CHECK(normals_fault(turned_box(11, sides, seed), {}, shared_context(layouts[seed % 2]), 3) == "");
    }
}

TEST_CASE("normals of random clouds agree with the reference") {
    for (unsigned seed = 0; seed < 24; ++seed) {
        NormalOptions options{.k = std::array{2, 10, 50}[seed % 3]};
        if (seed % 4 > 1) options.viewpoint = Point{500'000.0 + seed, 5'000'004, 0.5};
        INFO("seed ", seed);
        CHECK(normals_fault(reference::messy_cloud(80 + seed * 97, seed), options,
                            shared_context(layouts[seed % 2]), 60) == "");
    }
    for (const std::string& layout : layouts)
        CHECK(normals_fault(turned_box(1100, {3, 2, 1}, 1), {.k = max_k}, shared_context(layout), 10) == "");
}

TEST_CASE("the judge of normals sees a slight tilt, a wrong side and a wrong curvature") {
    const auto points = along({{{1, 0, 0}, {0, 1, 0}}}, reference::even_cloud(30));
    const auto fault = [&](const Floats& direction, float curvature) {
        Floats directions;
        while (directions.size() < 90)
            directions.insert(directions.end(), direction.begin(), direction.end());
        return reference::normals_fault({points, {}}, 10, {}, directions, Floats(30, curvature));
    };
    CHECK(fault({0, 0, 1}, 0) == "");
    CHECK(fault({1e-5F, 0, 1}, 0) != "");
    CHECK(fault({0, 0, -1}, 0) != "");
    CHECK(fault({0, 0, 1}, 1e-9F) != "");
}

TEST_CASE("normals refuse what has no answer") {
    const Normals none = normals(index_of({}));
    CHECK(none.directions().shape() == Shape{0, 3});
    CHECK(none.curvatures().download<float>().empty());
    const Index index = index_of(on_x_axis({0, 1, 1, NAN}));
    check_error([&] { normals(index, {.k = 3}); }, ErrorCode::invalid_data, {"normals", "k = 3", "has 3"});
    check_error([&] { normals(index, {.k = 1}); }, ErrorCode::invalid_argument, {"from 2"});
    check_error([&] { normals(index, {2, Point{0, NAN, 0}}); }, ErrorCode::invalid_argument, {"viewpoint"});
}

TEST_CASE("normals of real scans" * doctest::skip(no_real_data())) {
    for (const char* name : scan_names) {
        const auto points = real_scan(name);
        for (const std::string& layout : layouts) {
            INFO(name, " ", layout);
            CHECK(normals_fault(points, {}, shared_context(layout), 100) == "");
        }
    }
}

}  // namespace pointcl::test
