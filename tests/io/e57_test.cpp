#include <numbers>
#include <numeric>
#include <random>

#include <fmt/core.h>

#include "io/clouds.hpp"
#include "io/e57_file.hpp"
#include "io/e57_pages.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

Cloud read(const E57File& file, const io::ReadOptions& options = {}) {
    return read_as("a.e57", file.bytes(), options);
}

E57Scan with(E57Scan scan, const std::vector<E57Stream>& streams) {
    scan.streams.insert(scan.streams.end(), streams.begin(), streams.end());
    return scan;
}

E57Scan two_points(const std::vector<E57Stream>& streams = {}) {
    return with(E57Scan::of({1, 2, 3, 4, 5, 6}), streams);
}

void check_near(const Numbers& found, const Numbers& expected) {
    REQUIRE(found.size() == expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        CHECK_MESSAGE(
            (std::isnan(expected[i]) ? std::isnan(found[i]) : std::abs(found[i] - expected[i]) < 1e-9), i,
            ": ", found[i]);
    }
}

/// Two points, with `from` replaced in the XML.
E57File edited(const std::string& from, const std::string& to) {
    return {.scans = {two_points()}, .edit = [=](std::string& xml, std::string& /*sections*/) {
                xml.replace(xml.find(from), from.size(), to);
            }};
}

}  // namespace

TEST_CASE("E57: integers of every width, however the packets cut them") {
    std::mt19937_64 random(1);
    constexpr std::size_t points = 37;
    E57Scan scan = E57Scan::of(Numbers(3 * points, 5572094.155411));
    std::vector<std::vector<std::int64_t>> expected;
    for (int bits = 0; bits <= 64; ++bits) {
        const std::uint64_t span = bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
        const std::uint64_t minimum = bits == 0 ? 7 : ~(span / 2);
        auto& values = expected.emplace_back(points);
        for (std::int64_t& value : values) value = static_cast<std::int64_t>(minimum + (random() & span));
        scan.streams.push_back(e57_integers(fmt::format("f{}", bits), values,
                                            static_cast<std::int64_t>(minimum),
                                            static_cast<std::int64_t>(minimum + span)));
    }
    for (const E57File& file : {E57File{{scan}}, E57File{{scan}, "", 3}, E57File{{scan}, "", 101, true}}) {
        const Cloud cloud = read(file);
        CHECK(cloud.xyz == Numbers(3 * points, 5572094.155411));
        for (std::size_t bits = 0; bits <= 64; ++bits) {
            CAPTURE(bits);
            const Field& field = cloud.fields.at(bits);
            CHECK(size_of(field.type) == std::bit_ceil(std::max<std::size_t>(bits, 8)) / 8);
            CHECK((bits > 32 ? std::ranges::equal(field.as<std::int64_t>(), expected[bits])
                             : std::ranges::equal(field_values(cloud, field.name), expected[bits])));
        }
    }
}

TEST_CASE("E57: scaled coordinates, invalid states and the usual fields") {
    Notices notices;
    const E57Scan scan{
        3,
        {e57_integers("cartesianX", {-5, 0, 1000}, -1000, 1000, R"(scale="0.001" offset="5e5")"),
         e57_integers("cartesianY", {7, 7, 7}, 7, 7, R"(scale="0.5")"),
         e57_floats("cartesianZ", {1.5, 0, 2.5}, true),
         e57_integers("cartesianInvalidState", {0, 1, 0}, 0, 2),
         {R"(<note type="String"/>)", "\2a\2b\2c"},
         e57_integers("intensity", {0, 2, 4}, 0, 4, R"(scale="0.25")"),
         e57_integers("colorRed", {1, 2, 255}, 0, 255),
         e57_integers("rowIndex", {0, 1, 4000}, 0, 4000),
         e57_integers("returnIndex", {0, 1, 0}, 0, 3),
         e57_floats("timeStamp", {1e9 + 0.25, 0, 0}),
         e57_floats("nor:normalX", {1, 0, -1}, true),
         {R"(<echo type="Structure"><width type="Float" precision="single"/></echo>)",
          little_endian(1.F, 2.F, 3.F)}}};
    const E57File file{{scan}, R"(<images2D type="Vector"><vectorChild type="Structure"/></images2D>)"};
    const Cloud cloud = read(file, {.warn = notices.sink()});
    check_near(cloud.xyz, {499999.995, 3.5, 1.5, NAN, NAN, NAN, 500001, 3.5, 2.5});
    CHECK(field_names(cloud) ==
          Names{"intensity", "red", "row", "return_number", "time_stamp", "normal_x", "echo_width"});
    CHECK(field_values(cloud, "intensity") == Numbers{0, 0.5, 1});
    CHECK(cloud.find("red")->as<std::uint8_t>()[2] == 255);
    CHECK(cloud.find("row")->as<std::uint16_t>()[2] == 4000);
    CHECK(field_values(cloud, "return_number") == Numbers{1, 2, 1});
    CHECK(field_values(cloud, "time_stamp")[0] == 1e9 + 0.25);
    CHECK(cloud.find("normal_x")->as<float>()[2] == -1);
    CHECK(field_values(cloud, "echo_width") == Numbers{1, 2, 3});
    CHECK(notices.hold("'note'"));
    CHECK(notices.hold("images"));

    const Cloud bare = read(file, {.coordinates_only = true});
    check_near(bare.xyz, cloud.xyz);
    CHECK(bare.fields.empty());
}

TEST_CASE("E57: spherical coordinates under a pose") {
    constexpr double pi = std::numbers::pi;
    const E57Scan scan{
        4,
        {e57_floats("sphericalRange", {2, 2, 4, 0}), e57_floats("sphericalAzimuth", {0, pi / 2, pi, 0}),
         e57_floats("sphericalElevation", {0, 0, pi / 6, 0}),
         e57_integers("sphericalInvalidState", {0, 0, 0, 2}, 0, 2)},
        // A third of a turn about (1, 1, 1) takes x to y, y to z and z to x.
        R"(<pose type="Structure"><rotation type="Structure"><w type="Float">0.5</w><x type="Float"> 0.5 </x>)"
        R"(<y type="Float">5e-001</y><z type="Float">0.5</z></rotation><translation type="Structure">)"
        R"(<x type="Float">500000</x><y type="Float"/><z type="Float">-1</z></translation></pose>)"};
    check_near(read({{scan}}).xyz, {500000, 2, -1, 500000, 0, 1, 500002, -std::sqrt(12), -1, NAN, NAN, NAN});
}

TEST_CASE("E57: scans with different prototypes share one set of fields") {
    E57Scan moved =
        two_points({e57_integers("colorRed", {9, 8}, 0, 255), e57_floats("intensity", {0.5, 0.25}, true)});
    moved.xml =
        R"(<pose type="Structure"><translation type="Structure"><x type="Float">10</x></translation></pose>)";
    const E57File file{
        {two_points({e57_integers("intensity", {16777217, -3}, -3, 1 << 25)}), E57Scan{}, moved}};
    Notices notices;
    const Cloud cloud = read(file, {.warn = notices.sink()});
    CHECK(cloud.xyz == Numbers{1, 2, 3, 4, 5, 6, 11, 2, 3, 14, 5, 6});
    CHECK(field_values(cloud, "intensity") == Numbers{16777217, -3, 0.5, 0.25});
    CHECK(field_values(cloud, "red") == Numbers{0, 0, 9, 8});
    CHECK(field_values(cloud, "scan_number") == Numbers{1, 1, 3, 3});
    CHECK(notices.hold("only 1 of 2 scans have 'red'"));
    check_batches_agree("a.e57", file.bytes());
    CHECK(read({}).size() == 0);
}

TEST_CASE("E57: a large scan, read side by side or under a memory limit") {
    constexpr std::size_t points = 70'000;
    Numbers xyz(3 * points);
    std::vector<std::int64_t> rows(points);
    std::iota(xyz.begin(), xyz.end(), 0);
    std::iota(rows.begin(), rows.end(), 0);
    const E57File file{
        {with(E57Scan::of(xyz), {e57_integers("rowIndex", rows, 0, points)})}, "", 60'001, true};
    for (const std::size_t limit : {0, 2 << 20}) {
        const Cloud cloud = read(file, {.memory_limit = limit});
        CHECK(cloud.xyz == xyz);
        CHECK(std::ranges::equal(field_values(cloud, "row"), rows));
    }
}

TEST_CASE("E57: lengths are metres, and the CRS is WKT or an EPSG code") {
    Notices notices;
    const auto crs_of = [&](const std::string& text) {
        const std::string xml =
            R"(<coordinateMetadata type="String"><![CDATA[)" + text + "]]></coordinateMetadata>";
        Crs crs = read({{two_points()}, xml}, {.warn = notices.sink()}).crs;
        CHECK(crs.metres_per_unit == Vector3{1, 1, 1});
        return crs;
    };
    CHECK(crs_of("").name == "");
    const Crs coded = crs_of("EPSG:32610");
    CHECK(coded.name == "WGS 84 / UTM zone 10N");
    CHECK(crs_of(coded.wkt).wkt == coded.wkt);
    CHECK(notices.text == "");
    CHECK(crs_of("EPSG:2992").wkt != "");
    CHECK(notices.hold("not in metres"));
    CHECK(crs_of("site grid").wkt == "");
    CHECK(notices.hold("'site grid' is ignored"));
}

TEST_CASE("E57: faults are named") {
    const auto refuses = [](const E57File& file, const std::string& words,
                            ErrorCode code = ErrorCode::invalid_data) {
        check_error([&] { read(file); }, code, {"a.e57", words});
    };
    refuses(edited(R"(recordCount="2")", R"(recordCount="4294967297")"),
            "scan 1: the XML claims 4294967297 points");
    refuses(edited(R"(recordCount="2")", R"(recordCount="3")"), "end before its 3 points");
    refuses(edited(R"(recordCount="2")", R"(recordCount="two")"), "'two' in <points>");
    refuses(edited(R"(recordCount="2")", ""), "does not count");
    refuses(edited(R"(fileOffset="48")", R"(fileOffset="99999")"), "past its end");
    refuses(edited("cartesianY", "other"), "neither Cartesian nor spherical");
    refuses(edited(R"("Float")", R"("Blob")"), "unknown type 'Blob'");
    refuses(edited(R"("Float")", R"("Integer" minimum="2" maximum="1")"), "from 2 down to 1");
    refuses(edited("</prototype>", R"(<more type="Integer" minimum="0" maximum="0"/></prototype>)"),
            "packet");
    refuses(edited("</data3D>", ""), "XML is damaged");
    refuses(edited(R"(<codecs type="Vector"/>)", "<codecs><vectorChild><zip/></vectorChild></codecs>"),
            "codec", ErrorCode::unsupported);
    refuses({.scans = {two_points()}, .edit = [](std::string&, std::string& sections) { sections[0] = 0; }},
            "no section");
    refuses({.scans = {two_points()}, .edit = [](std::string&, std::string& sections) { sections[38] = 99; }},
            "packet");
    const auto constant = [](const char* name) { return e57_integers(name, {}, 1, 1); };
    const std::vector constants{constant("cartesianX"), constant("cartesianY"), constant("cartesianZ")};
    CHECK(read({{E57Scan{1, constants}}}).xyz == Numbers{1, 1, 1});
    refuses({{E57Scan{1ULL << 40, constants}}}, "there is room for");

    std::string nested;
    for (int i = 0; i < 100'000; ++i) nested += "<a>";
    for (int i = 0; i < 100'000; ++i) nested += "</a>";
    refuses({{}, nested}, "limit of 64", ErrorCode::unsupported);
    check_error(
        [&] {
            read({{}, nested}, {.memory_limit = 2 << 20});
        },
        ErrorCode::out_of_memory, {"XML", "3 MiB"});
    refuses({{two_points(std::vector(1100, constant("a")))}}, "limit of 1024 fields", ErrorCode::unsupported);
    std::string bytes = E57File{}.bytes();
    bytes.replace(32, 8, little_endian(std::uint64_t{1} << 40));
    seal_e57_pages(bytes);
    check_error([&] { read_as("a.e57", bytes); }, ErrorCode::unsupported, {"XML takes"});
    check_error([&] { read_as("a.e57", "1 2 3\n4 5 6\n"); }, ErrorCode::invalid_data, {"not an E57"});
}

TEST_CASE("E57: a cut or a changed bit anywhere is refused") {
    const std::string bytes = E57File{{E57Scan::of(Numbers(300, 1.5))}}.bytes();
    check_every_cut_is_refused("a.e57", bytes);
    const TempFolder folder;
    for (std::size_t at = 0; at < bytes.size(); at += 5) {
        CAPTURE(at);
        std::string changed = bytes;
        changed[at] ^= 4;
        CHECK_THROWS_AS(io::read(folder.save("a.e57", changed)), Error);
    }
}
