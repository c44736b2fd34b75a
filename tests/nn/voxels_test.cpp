#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include <doctest/doctest.h>

#include "nn/grids.hpp"
#include "reference/clouds.hpp"
#include "spatial/scans.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::grids;

namespace {

using SitesOfPoints = std::vector<std::optional<Site>>;

SitesOfPoints sites_of_points(const Voxels& voxels) {
    const std::vector<Site> sites = listed(voxels.sites);
    CHECK(std::ranges::adjacent_find(sites, std::greater_equal{}) == sites.end());
    SitesOfPoints found;
    for (const std::int32_t row : voxels.site_of_point->download<std::int32_t>())
        found.push_back(row == -1 ? std::nullopt : std::optional(sites.at(row)));
    return found;
}

/// Counts the points whose site is not the reference's, either as they are or snapped to a face just above.
std::size_t misplaced(const SitesOfPoints& found, const reference::Cloud& points, const Offsets& offsets,
                      const Placement& placement, double snap) {
    const auto grid = plain(placement);
    std::size_t wrong = 0;
    for (std::int64_t cloud = 0; cloud + 1 < std::ssize(offsets); ++cloud) {
        for (std::int64_t row = offsets[cloud]; row < offsets[cloud + 1]; ++row) {
            wrong += found[row] != reference::grids::site_at(grid, points[row], cloud) &&
                     found[row] != reference::grids::site_at(grid, points[row], cloud, snap);
        }
    }
    return wrong;
}

void check_points(const Context& context, const reference::Cloud& points, const Offsets& offsets,
                  const Placement& placement, Reduction reduction) {
    std::vector<float> features(2 * points.size());
    for (std::size_t i = 0; i < features.size(); ++i) features[i] = static_cast<float>(i % 97);
    const Voxels voxels = voxelize(Batch(Points(context, PointView(points)), offsets), placement,
                                   {Array::upload(context, features, {points.size(), 2}), reduction});
    const SitesOfPoints found = sites_of_points(voxels);
    CHECK(misplaced(found, points, offsets, placement, 1e-5) == 0);

    std::map<Site, std::vector<std::size_t>> members;
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (found[row]) members[*found[row]].push_back(row);
    }
    REQUIRE(voxels.features.shape() == Shape{members.size(), 2});
    const std::vector<float> reduced = voxels.features.download<float>();
    std::size_t next = 0, wrong = 0;
    for (const auto& [site, rows] : members) {
        for (const std::size_t channel : {0, 1}) {
            double expected = 0;
            for (const std::size_t row : rows) expected += features[2 * row + channel];
            if (reduction == Reduction::mean) expected /= static_cast<double>(rows.size());
            if (reduction == Reduction::first) expected = features[2 * rows[0] + channel];
            wrong += !(std::abs(reduced[next++] - expected) <= 1e-6 * expected);
        }
    }
    CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("points fall into voxels, and invalid and outside ones into none" * doctest::test_suite("small")) {
    reference::Cloud points = reference::even_cloud(50);
    points[3][2] = NAN;
    points[49][0] = -reference::infinity;
    for (const std::string& layout : layouts)
        check_points(shared_context(layout), points, {0, 20, 20, 50}, {{.size = {3, 2, 3}}, 0.3},
                     Reduction::mean);
}

TEST_CASE("points are voxelised on each lattice, with each reduction") {
    const reference::Cloud points = reference::even_cloud(9000);
    const Offsets offsets{0, 0, 5000, 5001, 9000, 9000};
    for (const std::string& layout : layouts) {
        for (const Lattice lattice : lattices) {
            const Context& context = shared_context(layout);
            check_points(context, points, offsets, {{3, lattice}, 0.07, {0.4, 0.5, 0.6}}, Reduction::mean);
            check_points(context, points, offsets, {{3, lattice, {9}}, 0.1, {0.1, 0, -0.1}}, Reduction::sum);
            check_points(context, points, offsets, {{2, lattice, {30}}, 0.02, {0.2, 0.1, 50}},
                         Reduction::first);
        }
    }
}

TEST_CASE("a survey's points keep their sites whatever comes with them, even on a voxel's face") {
    // Whole centimetres, as a LAS file holds them.
    std::mt19937 random(1);
    const auto stored = [&](double offset) { return offset + 0.01 * static_cast<double>(random() % 60000); };
    reference::Cloud points(20000);
    for (reference::Point& point : points) point = {stored(637000), stored(6851000), stored(100)};
    std::ranges::sort(points);
    for (const double size : {0.01, 0.05}) {
        const Placement placement{.voxel_size = size};
        SitesOfPoints expected;
        for (const reference::Point& point : points)
            expected.push_back(reference::grids::site_at(plain(placement), point, 0, 0.1));
        for (const std::size_t count : {20000, 3000, 1}) {
            reference::Cloud part = points;
            part.resize(count);
            // A stray, and a missing return that is stored as zeros.
            part.insert(part.end(), {{641000, 6847000, 9000}, {0, 0, 0}});
            const Points uploaded(shared_context(), PointView(part), points[count / 2]);
            const SitesOfPoints found = sites_of_points(voxelize(Batch(uploaded), placement));
            CHECK(std::equal(found.begin(), found.end() - 2, expected.begin()));
            CHECK(found[count] == reference::grids::site_at(plain(placement), part[count], 0, 0.1));
            CHECK(found.back().has_value());
        }
    }
}

TEST_CASE("a frame with no voxel in range gives empty output, and the next frame works") {
    const Context& context = shared_context();
    const Placement placement = centred({.size = {8}}, 0.5);
    const auto frame = [&](const reference::Cloud& points) {
        return voxelize(Batch(Points(context, PointView(points))), placement);
    };
    for (const reference::Cloud& points : {reference::Cloud{}, {{2.01, 0, 0}, {0, -1e17, 0}, {NAN, 0, 0}}}) {
        const Voxels none = frame(points);
        CHECK(none.sites.offsets() == Offsets{0, 0});
        CHECK(none.features.shape() == Shape{0, 1});
        CHECK(sites_of_points(none) == SitesOfPoints(points.size()));
        CHECK(RuleBook(none.sites, Filter{}).output().size() == 0);
    }
    const Voxels next = frame({{1.9, 0, -2}, {1.6, 0.1, -1.9}});
    CHECK(listed(next.sites) == std::vector<Site>{{0, 7, 4, 0}});
    CHECK(next.features.download<float>() == std::vector{1.0F});
}

TEST_CASE("a crowded voxel gets its whole sum, or a refusal from a driver that cuts loops short") {
    const Context& context = shared_context();
    const std::size_t count = 70'000;
    const reference::Cloud points(count, {0.5, 0.5, 0.5});
    const Array ones = Array::upload(context, std::vector<float>(count, 1), {count, 1});
    try {
        const Voxels voxel = voxelize(Batch(Points(context, PointView(points))), {}, {ones, Reduction::sum});
        CHECK(voxel.features.download<float>() == std::vector{70'000.0F});
    } catch (const Error& error) {
        CHECK(context.device().name().starts_with("llvmpipe"));
        CHECK(error.code() == ErrorCode::unsupported);
    }
}

TEST_CASE("a centred grid has the origin in its middle") {
    for (const std::size_t dimensions : {2, 3}) {
        const int size = 2 * static_cast<int>(dimensions + 1) + 1;
        const auto middle = [&](Lattice lattice) {
            return reference::grids::position(plain(centred({dimensions, lattice, {size}}, 0.3)), {});
        };
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            CHECK(middle(Lattice::cubic)[axis] == doctest::Approx(size / 2.0));
            CHECK(middle(Lattice::tetrahedral)[axis] == doctest::Approx(2.5));
        }
    }
}

TEST_CASE("voxelising refuses bad placements, features and coordinates") {
    const Context& context = shared_context();
    const Batch batch(Points(context, PointView(reference::Cloud{{0, 0, 0}, {NAN, 0, 0}, {0, 2e7, 0}}), {}));
    const auto refuses = [&](const Placement& placement, const VoxelOptions& options,
                             const std::string& words) {
        check_error([&] { voxelize(batch, placement, options); }, ErrorCode::invalid_argument,
                    {"voxelize", words});
    };
    refuses({.voxel_size = 0}, {}, "voxel size");
    refuses({.voxel_size = NAN}, {}, "voxel size");
    refuses({.origin = {0, INFINITY, 0}}, {}, "origin");
    refuses({.grid = {.dimensions = 4}}, {}, "2 or 3 dimensions");
    refuses({}, {Array::upload(context, std::vector<float>(4), {2, 2})}, "float32 [3, C]");
    for (const double size : {0.01, 1e-18})
        check_error([&] { voxelize(batch, {.voxel_size = size}); }, ErrorCode::unsupported,
                    {"point 2", "2^30"});
    check_error([] { centred({}); }, ErrorCode::invalid_argument, {"needs a size"});
}

TEST_CASE("real scans are voxelised as by the reference" * doctest::skip(no_real_data())) {
    for (const char* name : {"lone-star.laz", "kitti_00_000000.bin"}) {
        INFO(name);
        const reference::Cloud scan = real_scan(name);
        const Placement placement{.voxel_size = 0.05, .origin = {0.00013, 0.00013, 0.00013}};
        const Batch batch(Points(shared_context(), PointView(scan)));
        CHECK(misplaced(sites_of_points(voxelize(batch, placement)), scan, batch.offsets(), placement,
                        1e-3) == 0);
    }
}
