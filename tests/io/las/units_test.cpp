#include <numbers>

#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

io::Units units_of(const Cloud& cloud, const std::string& unit = {}, const io::Warn& warn = {}) {
    Extent extent;
    extent.add(cloud.points());
    return io::resolve_units(cloud.crs, extent.box, unit, warn);
}

Cloud said_to_be_degrees(double x, double y) {
    LasFile file{.offset = {x, y, 0}, .vlrs = {geo_keys_vlr({{1024, 2}, {2048, 4326}})}};
    file.records = {std::string(20, '\0')};
    return file.read();
}

void check_refused_as_degrees(const Cloud& cloud) {
    check_error([&] { units_of(cloud); }, ErrorCode::invalid_data, {"degrees", "project them"});
}

void check_runs_with_a_warning(const Cloud& cloud) {
    Notices notices;
    const io::Units units = units_of(cloud, {}, notices.sink());
    CHECK(!units.metres);
    CHECK(units.scale == Vector3{1, 1, 1});
    CHECK(notices.hold("cannot be degrees"));
}

}  // namespace

TEST_CASE("degrees are refused only when the coordinates fit degrees") {
    check_refused_as_degrees(said_to_be_degrees(-94.68, 31.04));
    check_refused_as_degrees(said_to_be_degrees(265.32, 31.04));
    check_runs_with_a_warning(said_to_be_degrees(515'368, 4'918'340));
    CHECK(!units_of({.xyz = {-94.68, 31.04, 0}}).metres);
}

TEST_CASE("real files that say degrees" * doctest::skip(no_real_data())) {
    check_refused_as_degrees(io::read(real_data() / "formats/las/pdal_epsg_4326.las"));
    if (POINTCL_HAS_LASZIP) check_runs_with_a_warning(io::read(real_data() / "scans/lone-star.laz"));
}

TEST_CASE("a named unit overrides any CRS") {
    const Cloud cloud = said_to_be_degrees(1, 2);
    CHECK(units_of(cloud, "mm").metres);
    CHECK(units_of(cloud, "mm").scale == Vector3{0.001, 0.001, 0.001});
    CHECK(units_of(cloud, "M, ft").scale == Vector3{1, 1, 0.3048});
    for (const std::string unit : {"yards", "m,", "m,m,m"}) {
        check_error([&] { units_of(cloud, unit); }, ErrorCode::invalid_argument, {unit, "us-ft"});
    }
}

TEST_CASE("a 1-foot lattice in US feet has 8.57 points per square metre at k = 10") {
    LasFile file{.scale = {1, 1, 1}, .vlrs = {geo_keys_vlr({{1024, 1}, {3072, 2227}})}};
    for (int i = 0; i < 49; ++i) file.records.push_back(little_endian(i % 7, i / 7, 0, 0, 0));
    const Cloud cloud = file.read();
    CHECK(cloud.xyz == file.xyz());
    const io::Units units = units_of(cloud);
    CHECK(units.metres);

    constexpr std::size_t centre = 24;
    Numbers squares(cloud.size());
    for (std::size_t i = 0; i < cloud.xyz.size(); ++i) {
        squares[i / 3] += std::pow((cloud.xyz[i] - cloud.xyz[3 * centre + i % 3]) * units.scale[i % 3], 2);
    }
    std::ranges::sort(squares);
    CHECK(std::abs(10 / (std::numbers::pi * squares[10]) - 8.57) < 0.005);
}
