// Clouds that did not come from LAS.
#include <limits>

#include "io/las/las_file.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

Cloud two_points(std::vector<Field> fields) {
    return {.xyz = {1, 2, 3, 4, 5, 6}, .fields = std::move(fields)};
}

void check_near(const Numbers& values, const Numbers& expected, double tolerance) {
    REQUIRE(values.size() == expected.size());
    for (std::size_t i = 0; i < values.size(); ++i) CHECK(std::abs(values[i] - expected[i]) <= tolerance);
}

}  // namespace

TEST_CASE("a projected coordinate survives LAS and LAZ") {
    const Cloud cloud{.xyz = {500'000.25, 5572094.155411, 12.5, 500'900.125, 5572994.000001, -3}};
    for (const std::string& name : output_names()) check_near(written(name, cloud).xyz(), cloud.xyz, 2e-9);
}

TEST_CASE("the scale is no finer than the data, and as fine as the extent allows") {
    CHECK(written("out.las", {.xyz = {1.125, 2.5, 3, 400'000.001, 5, 6}}).scale == Vector3{1e-3, 1e-3, 1e-3});

    const Cloud thirds{.xyz = {-100 / 3.0, 1 / 3.0, 1 / 3.0, 200 / 3.0, 0, 0}};
    check_near(written("out.las", thirds).xyz(), thirds.xyz, 0.5e-7);

    const Cloud wide{.xyz = {0.001, 0, 0, 3e8, 0, 0}};
    Notices notices;
    check_near(written("out.las", wide, {.warn = notices.sink()}).xyz(), wide.xyz, 0.05);
    CHECK(notices.hold("steps of 0.1"));
}

TEST_CASE("the ends of the range of doubles give a readable file or an error") {
    const Cloud huge{.xyz = {-1e30, 0, 0, 1e30, 0, 0}};
    check_near(written("out.las", huge).read().xyz, huge.xyz, 1e21);
    const double most = std::numeric_limits<double>::max();
    check_error(
        [&] {
            written("out.las", {.xyz = {-most, 0, 0, most, 0, 0}});
        },
        ErrorCode::unsupported, {"too far apart"});
}

TEST_CASE("standard fields are found by name, however it is spelt") {
    using Bytes = std::vector<std::uint8_t>;
    const LasFile file = written(
        "out.las", two_points({Field::from("Intensity", Numbers{7, 65535}),
                               Field::from("scalar_Classification", Numbers{2, 200}),
                               Field::from("GpsTime", Numbers{0.5, 1e9}), Field::from("r", Bytes{1, 255}),
                               Field::from("g", Bytes{2, 0}), Field::from("b", Bytes{3, 0})}));
    CHECK(file.format == 7);
    CHECK(file.vlrs.empty());
    const std::string& record = file.records.at(1);
    CHECK(record.size() == 36);
    CHECK(get<std::uint16_t>(record, 12) == 65535);
    CHECK(get<std::uint8_t>(record, 14) == 0x11);  // return 1 of 1
    CHECK(get<std::uint8_t>(record, 16) == 200);
    CHECK(get<double>(record, 22) == 1e9);
    CHECK(get<std::uint16_t>(record, 30) == 255 * 256);
}

TEST_CASE("a field that its standard place would round goes to extra bytes, with a notice") {
    Notices notices;
    const Cloud cloud = two_points({Field::from("intensity", std::vector{0.25F, 0.5F})});
    const Cloud back = written("out.las", cloud, {.warn = notices.sink()}).read();
    CHECK(field_values(back, "intensity_extra") == Numbers{0.25, 0.5});
    CHECK(notices.hold("'intensity_extra'"));
}

TEST_CASE("other fields keep their type and values as extra bytes") {
    Field scaled = Field::from("height", std::vector<std::int16_t>{-4, 9});
    scaled.scale = 0.5;
    scaled.offset = 100;
    const Cloud cloud = two_points({scaled, Field::from("normal", std::vector<float>{1, 2, 3, 4, 5, 6}, 3),
                                    Field::from("stamp", std::vector<std::uint64_t>{1, UINT64_MAX}),
                                    Field::from("wide", Numbers{1, 2, 3, 4, 5, 6, 7, 8}, 4)});
    for (const std::string& name : output_names()) {
        const Cloud back = written(name, cloud).read();
        CHECK(field_values(back, "height") == Numbers{98, 104.5});
        CHECK(field_values(back, "normal") == Numbers{1, 2, 3, 4, 5, 6});
        CHECK(back.find("stamp")->as<std::uint64_t>()[1] == UINT64_MAX);
        CHECK(field_values(back, "wide_3") == Numbers{4, 8});
    }
}

TEST_CASE("more fields than LAS can describe are refused") {
    const Cloud cloud = two_points({Field::from("features", std::vector<float>(2 * 342), 342)});
    check_error([&] { written("out.las", cloud); }, ErrorCode::unsupported, {"342", "341"});
}

TEST_CASE("invalid points are left out of LAS, with a notice") {
    const Cloud cloud{.xyz = {NAN, 0, 0, 1, 2, 3, 0, INFINITY, 0},
                      .fields = {Field::from("intensity", Numbers{NAN, 8, 9})}};
    Notices notices;
    const Cloud back = written("out.las", cloud, {.warn = notices.sink()}).read();
    CHECK(back.xyz == Numbers{1, 2, 3});
    CHECK(field_values(back, "intensity") == Numbers{8});
    CHECK(notices.hold("2 invalid points"));
}

TEST_CASE("no points make a valid LAS or LAZ file") {
    for (const std::string& name : output_names()) {
        const Cloud back = read_as(name, written_as(name, {.fields = {Field{"density"}}}));
        CHECK(back.size() == 0);
        CHECK(back.find("density") != nullptr);
    }
}

TEST_CASE("a later batch far from the first needs the bounds") {
    const TempFolder folder;
    const auto write_both = [&](const io::WriteOptions& options) {
        io::Writer writer(folder / "out.las", options);
        writer.write({.xyz = {0, 0, 0, 1, 1, 1}});
        writer.write({.xyz = {900'000.125, 1, 1}});
        writer.commit();
    };
    check_error([&] { write_both({}); }, ErrorCode::invalid_data, {"900000.125", "bounds"});
    CHECK(!exists(folder / "out.las"));
    write_both({.bounds = Box{{0, 0, 0}, {1e6, 1, 1}}});
    check_near(io::read(folder / "out.las").xyz, {0, 0, 0, 1, 1, 1, 900'000.125, 1, 1}, 1e-9);
}
