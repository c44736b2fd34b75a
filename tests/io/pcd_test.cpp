#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const Numbers two_points{1, 2, 3, 4, 5, 6};
const std::string float_xyz = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\n";

std::string header(const std::string& fields, const std::string& points, const std::string& data) {
    return "# .PCD v0.7\nVERSION 0.7\n" + fields + "WIDTH " + points + "\nHEIGHT 1\nPOINTS " + points +
           "\nDATA " + data + "\n";
}

/// An LZF stream of literal runs alone, behind PCD's two sizes.
std::string compressed(const std::string& bytes) {
    std::string stream;
    for (std::size_t at = 0; at < bytes.size(); at += 32) {
        const std::string run = bytes.substr(at, 32);
        stream += static_cast<char>(run.size() - 1);
        stream += run;
    }
    return little_endian(static_cast<int>(stream.size()), static_cast<int>(bytes.size())) + stream;
}

}  // namespace

TEST_CASE("PCD: padding fields, upper-case names and trailing bytes") {
    const std::string fields =
        "FIELDS X _ Y Z _ Ring\nSIZE 4 1 4 8 1 2\nTYPE F U F F U U\nCOUNT 1 3 1 1 2 1\n";
    const auto row = [](float x, float y, double z, short ring) {
        return little_endian(x) + "pad" + little_endian(y, z) + "pp" + little_endian(ring);
    };
    const std::string columns = little_endian(2.F, 5.F, 3.0, 6.0);
    const std::string rings = little_endian(short{7}, short{8});
    const std::string packed = header(fields, "2", "binary_compressed");
    const Names binary_files{
        header(fields, "2", "binary") + row(1, 2, 3, 7) + row(4, 5, 6, 8),
        packed + compressed(little_endian(1.F, 4.F) + columns + rings),
        packed + compressed(little_endian(1.F, 4.F) + "padpad" + columns + "pppp" + rings)};
    for (const std::string& file : binary_files) {
        const Cloud cloud = read_as("a.pcd", file + std::string(100, '\0'));
        CHECK(cloud.xyz == two_points);
        CHECK(field_names(cloud) == Names{"Ring"});
        CHECK(field_values(cloud, "Ring") == Numbers{7, 8});
        check_every_cut_is_refused("a.pcd", file);
    }
    const std::string rows = "1 0 0 0 2 3 0 0 7\r\n\r\n4 0 0 0 5 6 0 0 8";
    CHECK(read_as("a.pcd", header(fields, "2", "ascii") + rows).xyz == two_points);
}

TEST_CASE("PCD: a first x whose bytes spell DATA") {
    const std::string file = header(float_xyz, "1", "binary") + "DATA" + little_endian(2.F, 3.F);
    CHECK(read_as("a.pcd", file).xyz == Numbers{13.265933990478516, 2, 3});
}

TEST_CASE("PCD: an organised cloud keeps its invalid points, grid and viewpoint") {
    const std::string grid = "WIDTH 1\nHEIGHT 2\nVIEWPOINT 0 0 -2.5 0 1 0 0\nPOINTS 2\nDATA binary\n";
    const std::string data = little_endian(INFINITY, 2.F, 3.F, 4.F, 5.F, 6.F);
    const Cloud cloud = read_as("a.pcd", float_xyz + grid + data);
    CHECK(cloud.xyz == Numbers{INFINITY, 2, 3, 4, 5, 6});
    Extent extent;
    extent.add(cloud.points());
    CHECK(extent.valid_points == 1);
    CHECK(written_as("b.pcd", cloud).ends_with(float_xyz + "COUNT 1 1 1\n" + grid + data));
    const std::string part = written_as("b.pcd", cloud.select(std::vector<std::size_t>{1}));
    CHECK(part.find("WIDTH 1\nHEIGHT 1\nVIEWPOINT 0 0 -2.5") != std::string::npos);
}

TEST_CASE("PCD: packed colours become channels, and are packed again") {
    const std::string data = little_endian(1.F, 2.F, 3.F, 0x00102030);
    const Cloud rgb = read_as("a.pcd", header("FIELDS x y z rgb\n", "1", "binary") + data);
    CHECK(field_names(rgb) == Names{"red", "green", "blue"});
    CHECK(field_values(rgb, "red") == Numbers{0x10});
    CHECK(field_values(rgb, "blue") == Numbers{0x30});
    CHECK(written_as("b.pcd", rgb).ends_with(data));
    CHECK(written_as("b.pcd", rgb).find("FIELDS x y z rgb\n") != std::string::npos);

    const std::string row = "1 2 3 4279246896\n";
    const Cloud rgba = read_as("a.pcd", header("FIELDS x y z rgba\nTYPE F F F U\n", "1", "ascii") + row);
    CHECK(field_values(rgba, "alpha") == Numbers{0xFF});
    CHECK(field_values(rgba, "green") == Numbers{0x20});
    CHECK(written_as("b.pcd", rgba, {.ascii = true}).ends_with(row));
}

TEST_CASE("PCD: 16-bit colours are kept beside a packed copy") {
    Cloud cloud{.xyz = {1, 2, 3}};
    cloud.set(Field::from("red", std::vector<std::uint16_t>{65535}));
    cloud.set(Field::from("green", std::vector<std::uint16_t>{514}));
    cloud.set(Field::from("blue", std::vector<std::uint16_t>{1}));
    const std::string file = written_as("a.pcd", cloud, {.ascii = true});
    CHECK(file.ends_with("1 2 3 " + std::to_string(0xFF0200) + " 65535 514 1\n"));
    const Cloud again = read_as("a.pcd", file);
    CHECK(field_names(again) == field_names(cloud));
    CHECK(field_values(again, "green") == Numbers{514});
}

TEST_CASE("PCD: faults are named") {
    const auto refuses = [](const std::string& file, ErrorCode code, const std::string& words) {
        check_error([&] { read_as("a.pcd", file); }, code, {"a.pcd", words});
    };
    const ErrorCode bad = ErrorCode::invalid_data;
    const std::string point = little_endian(1.F, 2.F, 3.F);
    for (const char* data : {"ascii", "binary", "binary_compressed"}) {
        refuses(header(float_xyz, "4294967297", data) + compressed(point), bad, "4294967297");
    }
    refuses(header(float_xyz, "300000000", "binary_compressed") + little_endian(4, 3600000000U, 0), bad,
            "300000000");
    refuses(header(float_xyz, "1", "binary_compressed") + little_endian(4, 12, -1), bad, "damaged");
    refuses(header("FIELDS x y z\nSIZE 4 4\n", "0", "ascii"), bad, "line 4");
    refuses(header("FIELDS x y z\nSIZE 4 4 3\n", "0", "ascii"), ErrorCode::unsupported, "SIZE 3");
    refuses(header("FIELDS x y z a\nCOUNT 1 1 1 99999999999\n", "0", "binary"), ErrorCode::unsupported,
            "limit");
    refuses(header("FIELDS a b c\n", "0", "ascii"), bad, "named x");
}
