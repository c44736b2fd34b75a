#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

constexpr double us_foot = 1200.0 / 3937;

// GeoTIFF keys:
constexpr std::uint16_t model = 1024;
constexpr std::uint16_t geodetic = 2048;
constexpr std::uint16_t projected = 3072;
constexpr std::uint16_t length_unit = 3076;
constexpr std::uint16_t vertical = 4096;
constexpr std::uint16_t height_unit = 4099;

Cloud read_with(std::vector<Vlr> vlrs, std::uint16_t encoding = 0, const io::Warn& warn = {}) {
    LasFile file = LasFile::random(4, 1, 1);
    file.vlrs = std::move(vlrs);
    file.encoding = encoding;
    return file.read({.warn = warn});
}

void check_units(const Crs& crs, double horizontal, double height) {
    REQUIRE(crs.metres_per_unit.has_value());
    const Vector3 expected{horizontal, horizontal, height};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        CHECK(std::abs((*crs.metres_per_unit)[axis] - expected[axis]) < 1e-12);
    }
}

Crs crs_of_keys(const std::vector<std::array<std::uint16_t, 2>>& keys) {
    return read_with({geo_keys_vlr(keys)}).crs;
}

}  // namespace

TEST_CASE("GeoTIFF keys give a name and the unit of each axis") {
    const Crs utm = crs_of_keys({{model, 1}, {projected, 32610}});
    CHECK(utm.name == "WGS 84 / UTM zone 10N");
    CHECK(!utm.geographic);
    check_units(utm, 1, 1);
    check_units(crs_of_keys({{model, 1}, {projected, 2227}}), us_foot, us_foot);
    check_units(crs_of_keys({{model, 1}, {projected, 2227}, {vertical, 5703}}), us_foot, 1);
    check_units(crs_of_keys({{model, 1}, {projected, 32610}, {height_unit, 9002}}), 1, 0.3048);
    check_units(crs_of_keys({{model, 1}, {projected, 32767}, {length_unit, 9003}}), us_foot, us_foot);
}

TEST_CASE("a unit key overrides the unit of an EPSG code, in the WKT too") {
    const Crs crs = crs_of_keys({{model, 1}, {projected, 26910}, {length_unit, 9002}});
    check_units(crs, 0.3048, 0.3048);
    check_units(read_with({wkt_vlr(crs.wkt)}).crs, 0.3048, 0.3048);
}

TEST_CASE("a geographic CRS is recognised, but not the one beneath a projection") {
    CHECK(crs_of_keys({{model, 2}, {geodetic, 4326}}).geographic);
    CHECK(crs_of_keys({{model, 2}, {geodetic, 32767}}).geographic);
    CHECK(!crs_of_keys({{model, 1}, {geodetic, 4326}, {projected, 32767}}).geographic);
    CHECK(read_with({wkt_vlr(crs_of_keys({{geodetic, 4269}}).wkt)}).crs.geographic);
}

TEST_CASE("WKT gives the unit of each axis") {
    const std::string feet = R"(UNIT["foot",0.3048])";
    const Crs crs = read_with({wkt_vlr(utm_wkt(feet))}).crs;
    CHECK(crs.name == "Zone 10");
    check_units(crs, 0.3048, 0.3048);
    const std::string heights = R"(VERT_CS["Heights",VERT_DATUM["Local",2005],)" + feet + "]";
    check_units(read_with({wkt_vlr(R"(COMPD_CS["Both",)" + utm_wkt() + "," + heights + "]")}).crs, 1, 0.3048);
}

TEST_CASE("the header chooses between WKT and GeoTIFF keys") {
    const std::vector both{wkt_vlr(utm_wkt()), geo_keys_vlr({{model, 1}, {projected, 2227}})};
    check_units(read_with(both, 16).crs, 1, 1);
    check_units(read_with(both, 0).crs, us_foot, us_foot);
}

TEST_CASE("a CRS record that cannot be understood gets a warning, and is copied") {
    for (const Vlr& vlr : {wkt_vlr("PROJCS[broken"), geo_keys_vlr({{model, 1}, {projected, 7}})}) {
        Notices notices;
        const Cloud cloud = read_with({vlr}, 0, notices.sink());
        CHECK(!cloud.crs.metres_per_unit);
        CHECK(notices.hold("a CRS record is ignored"));
        CHECK(written("out.las", cloud).vlrs == std::vector{vlr});
    }
}

TEST_CASE("a CRS that the caller sets or clears replaces the records") {
    Cloud cloud = read_with({geo_keys_vlr({{model, 1}, {projected, 2227}})});
    cloud.crs = {.wkt = utm_wkt()};
    for (const Cloud& source : {cloud, Cloud{.xyz = {1, 2, 3}, .crs = cloud.crs}}) {
        const LasFile file = written("out.las", source);
        CHECK(file.vlrs == std::vector{wkt_vlr(utm_wkt())});
        CHECK(file.encoding == 16);
    }
    cloud.crs = {};
    CHECK(written("out.las", cloud).vlrs.empty());
}
