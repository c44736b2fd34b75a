#include "io/clouds.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const Numbers two_points{1, 2, 3, 4, 5, 6};
const std::string float_xyz = "property float x\nproperty float y\nproperty float z\n";
const std::string one_face = "element face 1\nproperty list uchar int vertex_indices\n";

std::string header(const std::string& format, const std::string& body) {
    return "ply\nformat " + format + " 1.0\n" + body + "end_header\n";
}

/// A face before the vertices and one after, and a list among the vertices' properties.
std::string binary_mesh(const std::string& format, const auto& bytes) {
    return header(format, one_face +
                              "element vertex 2\nproperty float x\nproperty list ushort uchar views\n" +
                              "property double y\nproperty short z\nproperty uint id\n" + one_face) +
           bytes('\3', 0, 1, 1) + bytes(1.F, short{2}, 'a', 'b', 2.0, short{3}, 70000) +
           bytes(4.F, short{0}, 5.0, short{6}, 8) + bytes('\3', 0, 1, 1);
}

const auto little = [](auto... values) { return little_endian(values...); };
const auto big = [](auto... values) { return big_endian(values...); };

}  // namespace

TEST_CASE("PLY: untidy text gives the same points") {
    const std::string vertices = "element vertex 2\n" + float_xyz;
    for (const std::string& file : Names{
             header("ascii", vertices) + "1 2 3\n4 5 6",
             header("ascii", "obj_info num_cols 2\n\n" + vertices) + "\n1\t2  3 \n\n +4 5.0 6e0\n\n",
             header("ascii", one_face + vertices) + "3 0 1 1\n1 2 3\n4 5 6\n",
             "\xEF\xBB\xBF" + header("ascii", vertices) + "1 2 3\r4 5 6\r",
             header("ascii", vertices + "property list uchar int never_written\n") + "1 2 3\n4 5 6\n",
             header("ascii", "element vertex 2\nproperty list uchar int a\n" + float_xyz) +
                 "2 9 9 1 2 3\n0 4 5 6",
             std::string("ply\r\nformat ascii 1.0\r\nelement vertex 2\r\nproperty int Z\r\nproperty int Y\r\n"
                         "property float32 X\r\nend_header\r\n3 2 1\r\n6.0 5 4\r\n"),
         }) {
        CAPTURE(file);
        CHECK(read_as("a.ply", file).xyz == two_points);
    }
}

TEST_CASE("PLY: both byte orders, with lists and other elements") {
    for (const std::string& file :
         {binary_mesh("binary_little_endian", little), binary_mesh("binary_big_endian", big)}) {
        Notices notices;
        const Cloud cloud = read_as("a.ply", file, {.warn = notices.sink()});
        CHECK(cloud.xyz == two_points);
        CHECK(field_names(cloud) == Names{"id"});
        CHECK(field_values(cloud, "id") == Numbers{70000, 8});
        CHECK(notices.hold("'face'"));
        CHECK(notices.hold("'views'"));
        check_every_cut_is_refused("a.ply", file);
    }
}

TEST_CASE("PLY: binary data may start with a line feed") {
    const std::string properties = "element vertex 1\nproperty uchar x\nproperty uchar y\nproperty uchar z\n";
    CHECK(read_as("a.ply", header("binary_little_endian", properties) + "\n\r ").xyz == Numbers{10, 13, 32});
}

TEST_CASE("PLY: projected text keeps its digits although it is declared float") {
    const Cloud cloud =
        read_as("a.ply", header("ascii", "element vertex 1\n" + float_xyz) + "1 5572094.155411 3");
    CHECK(cloud.xyz[1] == 5572094.155411);
    CHECK(read_as("b.ply", written_as("b.ply", cloud)).xyz[1] == 5572094.155411);
}

TEST_CASE("PLY: comments and float32 survive any number of rewrites") {
    const Cloud cloud =
        read_as("a.ply", header("ascii", "comment by hand\nobj_info rows 1\nelement vertex 1\n" + float_xyz) +
                             "0.1 2 3");
    const std::string file = written_as("b.ply", cloud);
    CHECK(file.ends_with("\ncomment by hand\nobj_info rows 1\nelement vertex 1\n" + float_xyz +
                         "end_header\n" + little_endian(0.1F, 2.F, 3.F)));
    CHECK(written_as("c.ply", read_as("b.ply", file)) == file);
}

TEST_CASE("PLY: faults are named") {
    const auto refuses = [](const std::string& file, ErrorCode code, const std::string& words) {
        check_error([&] { read_as("a.ply", file); }, code, {"a.ply", words});
    };
    const ErrorCode bad = ErrorCode::invalid_data;
    const std::string two = header("ascii", "element vertex 2\n" + float_xyz);
    refuses(two + "1 2 3\n4 five 6\n", bad, "line 9: 'five'");
    refuses(two + "1,5 2,5 3,5\n4 5 6\n", bad, "line 8: '1,5'");
    refuses(two + "1 2 3 4\n4 5 6\n", bad, "line 8 has more values");
    refuses(two + "1.0 2.0 3.0\n4 5\n", bad, "line 9 ends before its z");
    refuses(two + "1.0 2.0 3.0\n", bad, "after 1 of 2 points");
    refuses(header("ascii", "element vertex 1\n" + float_xyz + "property uchar red\n") + "1 2 3 256", bad,
            "'256'");
    refuses(header("ascii", "element vertex 0\nproperty float x\n"), bad, "named y");
    refuses(header("ascii", "element vertex -1\n"), bad, "'-1'");
    refuses("solid cube\n", bad, "not a PLY file");
    for (const char* format : {"ascii", "binary_little_endian"}) {
        refuses(header(format, "element vertex 4294967297\n" + float_xyz) + "123456789012", bad,
                "4294967297");
    }
    std::string comments;
    while (comments.size() <= 1 << 20) comments += "comment " + std::string(100, 'a') + '\n';
    refuses(header("ascii", comments), ErrorCode::unsupported, "limit");
}

TEST_CASE("PLY: rows beyond the count get a warning") {
    Notices notices;
    const std::string file = header("ascii", "element vertex 1\n" + float_xyz) + "1 2 3\n4 5 6\n";
    CHECK(read_as("a.ply", file, {.warn = notices.sink()}).size() == 1);
    CHECK(notices.hold("line 9"));
}
