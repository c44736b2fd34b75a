#include <limits>
#include <map>

#include "io/mesh/meshes.hpp"

using namespace pointcl;
using namespace pointcl::test;
using doctest::Contains;

namespace {

/// A rectangle, as two triangles.
const Numbers clean{0, 0, 0, 1.5, 0, 0, 1.5, 2, 0, 0, 0, 0, 1.5, 2, 0, 0, 2, 0};
const std::string vertex_rows = "0 0 0\n1.5 0 0\n1.5 2 0\n0 2 0\n";

const std::string obj_vertices = "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nv 0 2 0\n";
const std::string obj = obj_vertices + "f 1 2 3\nf 1 3 4\n";
const std::string off = "OFF\n4 2 0\n" + vertex_rows + "3 0 1 2\n3 0 2 3\n";

std::string facet(const std::string& second, const std::string& third) {
    return "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex " + second + "\n  vertex " + third +
           "\n endloop\nendfacet\n";
}

const std::string stl =
    "solid part\n" + facet("1.5 0 0", "1.5 2 0") + facet("1.5 2 0", "0 2 0") + "endsolid part\n";

std::string binary_stl(std::string title, std::uint32_t count = 2, float x = 1.5F) {
    title.resize(80, ' ');
    const std::string normal_and_origin(24, '\0');
    return title + little_endian(count) + normal_and_origin +
           little_endian(x, 0.F, 0.F, x, 2.F, 0.F, short{0}) + normal_and_origin +
           little_endian(x, 2.F, 0.F, 0.F, 2.F, 0.F, short{0});
}

const std::string ply_vertices = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
const std::string ply_faces = "element face 2\nproperty list uchar int vertex_indices\n";

std::string ply_header(const std::string& format, const std::string& elements) {
    return "ply\nformat " + format + " 1.0\n" + elements + "end_header\n";
}

const std::string ply = ply_header("ascii", ply_vertices + ply_faces) + vertex_rows + "3 0 1 2\n3 0 2 3\n";

/// The face comes first, between properties that are not read.
std::string binary_ply(const std::string& format, const auto& bytes, double x = 1.5, int last_corner = 3) {
    return ply_header(
               format,
               "element face 1\nproperty uchar flags\nproperty list ushort int vertex_index\n"
               "property list uchar float texcoord\nelement vertex 4\nproperty double x\n"
               "property uchar red\nproperty short y\nproperty char z\nelement edge 1\nproperty int a\n") +
           bytes('f', short{4}, 0, 1, 2, last_corner, '\1', 0.5F) + bytes(0.0, 'r', short{0}, '\0') +
           bytes(x, 'r', short{0}, '\0') + bytes(x, 'r', short{2}, '\0') + bytes(0.0, 'r', short{2}, '\0') +
           bytes(7);
}

const auto little = [](auto... values) { return little_endian(values...); };
const auto big = [](auto... values) { return big_endian(values...); };

const std::map<std::string, std::string> texts{
    {"a.obj", obj}, {"a.OFF", off}, {"a.Ply", ply}, {"a.STL", stl}};

}  // namespace

TEST_CASE("mesh text: the way it was saved changes nothing") {
    for (const auto& [name, text] : texts) {
        std::string utf16 = "\xFF\xFE";
        for (const char letter : text) utf16 += {letter, '\0'};
        for (const std::string& saved :
             {text, "\xEF\xBB\xBF" + text, utf16, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
              replaced(text, " ", "\t"), replaced(text, "\n", " \t\n\n  "), replaced(text, "1.5", "1,5"),
              replaced(text, "1.5", "+15E-1"), replaced(text, "2 0\n", "2 0 # a note\n# another\\\n"),
              text.substr(0, text.size() - 1)}) {
            check_mesh(name, saved, clean);
        }
    }
}

TEST_CASE("mesh text: projected coordinates keep every digit") {
    Numbers far = clean;
    std::ranges::replace(far, 1.5, 5400000.456);
    for (const auto& [name, text] : texts) check_mesh(name, replaced(text, "1.5", "5400000.456"), far);
    check_mesh("a.ply", binary_ply("binary_little_endian", little, 5400000.456), far);
}

TEST_CASE("mesh text: a bad coordinate is refused with its line") {
    const std::map<std::string, std::string> lines{
        {"a.obj", "line 2"}, {"a.OFF", "line 4"}, {"a.Ply", "line 11"}, {"a.STL", "line 5"}};
    for (const auto& [name, text] : texts) {
        const std::string& line = lines.at(name);
        check_refused(name, replaced(text, "1.5 0 0", "1.5 nan 0"),
                      line + ": the vertex (1.5, nan, 0) is not finite");
        check_refused(name, replaced(text, "1.5 0 0", "1.5 1.#QNAN 0"),
                      line + ": '1.#QNAN' is not a valid coordinate");
        check_refused(name, replaced(text, "1.5 0 0", "1, 0, 0"), line + ": '1,' is not a valid coordinate");
        check_refused(name, replaced(text, "1.5 0 0", "1.5 1,500 0"), line + ": '1,500' is in doubt");
        check_refused(name, replaced(text, "1.5 0 0", "1.5 0"), line + " ends before its coordinate");
    }
}

TEST_CASE("OBJ: every way to write a face") {
    for (const char* faces :
         {"f 1 2 3 4", "f -4 -3 -2 -1", "vt 0 0\nvn 0 0 1\nf 1/1 2//1 3/1/1 4//", "F 1 2 \\\n 3\\\r\n4",
          "f 1 2 3 4 \\\n\nl 1 2\np 3", "mtllib none.mtl\ng a\nusemtl a\nf 1 2 3\ng b\ns off\nf 1 3 4",
          "o C:\\models\\\nf 1 2 3 4"}) {
        check_mesh("a.obj", obj_vertices + faces, clean);
    }
    check_mesh("a.obj", "f 1 2 3 4\n" + obj_vertices, clean);
    check_mesh("a.obj", "v 0 0 0 1 0 0\nv 1.5 0 0 1\nv 1.5 2 0\nf -3 -2 -1\nv 0 2 0\nf -4 -2 -1\n", clean);
    CHECK(mesh_from("a.obj", obj_vertices + "f 1 1 2\nf 4 4 4").triangles ==
          std::vector<Triangle>{{0, 0, 1}, {3, 3, 3}});
}

TEST_CASE("OBJ: what is wrong is named") {
    check_refused("a.obj", obj + "f 1 2 5\nf 1 2 3",
                  "line 7: vertex index 5 is out of range: there are 4 vertices, from 1");
    check_refused("a.obj", obj + "f 1 2 4294967297", "line 7: vertex index 4294967297 is out of range");
    check_refused("a.obj", obj + "f 0 1 2", "line 7: vertex index 0");
    check_refused("a.obj", obj + "f 1 2 -5", "line 7: vertex index -5");
    check_refused("a.obj", obj + "f 1 2 x", "line 7: 'x' is not a valid vertex index");
    check_refused("a.obj", obj + "f 1 2 3 \\\n", "cut short");
    check_refused("a.obj", "v0 0 0\n" + obj, "line 1: in 'v0'");
    check_refused("a.obj", obj_vertices + "l 1 2 3", "no triangles, only points or lines");
    check_warned("a.obj", obj + "f 1 2", "a.obj: line 7: a face of fewer than 3 corners");
    check_warned("a.obj", obj + "surf 0 1 0 1 1 2 3 4", "line 7: 'surf'");
}

TEST_CASE("OFF: every form of header") {
    for (const char* header : {"OFF4 2 0", "OFF 4 2", "4 2 0", "# made by hand\noff\n\n4\n2 0",
                               "STCNOFF\n4 2 5", "nOFF\n3\n4 2 0"}) {
        check_mesh("a.off", replaced(off, "OFF\n4 2 0", header), clean);
    }
    check_mesh("a.off",
               "COFF\n4 1 0\n" + replaced(vertex_rows, "\n", " 9 9 9 255\n") + "4 0 1 2 3 0.5 0.5 0.5",
               clean);
    check_mesh("a.off", "4OFF\n4 1 0\n0 0 0 1\n3 0 0 2\n6 8 0 4\n0 2 0 1\n4 0 1 2 3", clean);
}

TEST_CASE("OFF and PLY: bad indices and counts") {
    check_refused("a.off", replaced(off, "0 2 3", "0 2 4"), "line 8: vertex index 4 is out of range");
    check_refused("a.ply", replaced(ply, "0 2 3", "0 -2 3"), "line 15: vertex index -2 is negative");
    check_refused("a.ply", binary_ply("binary_big_endian", big, 1.5, 4),
                  "face 0: vertex index 4 is out of range");
    check_refused("a.off", replaced(off, "3 0 2 3", "4000000000 0 2 3"),
                  "line 8 ends before its vertex index");
    check_refused("a.ply", replaced(ply, "3 0 2 3", "4000000000 0 2 3"), "line 15", ErrorCode::unsupported);
    check_refused("a.off", replaced(off, "4 2 0", "4 2000000000 0"), "claims 2000000000 faces");
    check_refused("a.ply", replaced(ply, "vertex 4", "vertex 2000000000"), "claims 2000000000 vertex rows");
    check_refused("a.ply", replaced(ply, "face 2", "face 2000000000"), "cut short");
    check_refused("a.off", replaced(off, "OFF", "OFF BINARY"), "binary OFF", ErrorCode::unsupported);
    check_refused("a.off", obj, "not an OFF file");
    check_warned("a.off", off + "3 0 1 3", "line 9 and on are beyond");
    check_warned("a.ply", ply + "3 0 1 3", "line 16 and on are beyond");
}

TEST_CASE("PLY mesh: byte orders, strips and point clouds") {
    check_mesh("a.ply", binary_ply("binary_little_endian", little), clean);
    check_mesh("a.ply", binary_ply("binary_big_endian", big), clean);
    const std::string strips = "element tristrips 1\nproperty list int int vertex_indices\n";
    CHECK(mesh_from("a.ply", ply_header("ascii", ply_vertices + strips) + vertex_rows + "8 0 1 3 2 -1 2 1 0")
              .triangles == std::vector<Triangle>{{0, 1, 3}, {3, 1, 2}, {2, 1, 0}});
    check_refused("a.ply", ply_header("ascii", ply_vertices) + vertex_rows, "no triangles, only 4 points");
    check_refused("a.ply", replaced(ply, "vertex_indices", "corners"), "no list named vertex_indices");
}

TEST_CASE("STL: text and binary") {
    check_mesh("a.stl", binary_stl("made by hand"), clean);
    check_mesh("a.stl", binary_stl("solid part\nfacet normal"), clean);
    check_mesh("a.stl", binary_stl("solid part") + "\r\n", clean);
    check_mesh("a.stl", binary_stl("no count", 0), clean);
    check_mesh("a.stl", replaced(stl, "endfacet\nfacet", "endfacet\nendsolid\nSOLID a vertex\nFACET"), clean);
    check_mesh("a.stl", replaced(replaced(stl, "0 0 1\n", "nan -1.#IND 0\n"), "\n ", " "), clean);
    check_refused("a.stl", binary_stl("solid part", 0xFFFFFFFF),
                  "claims 4294967295 triangles, but there is room for 2");
    check_refused("a.stl", binary_stl("", 2, std::numeric_limits<float>::infinity()),
                  "triangle 0: the vertex (inf, 0, 0)");
    check_refused("a.stl", replaced(stl, "  vertex 0 2 0\n", ""), "line 13: a facet has 2 vertices");
    check_refused("a.stl", "solid\nendsolid\n", "no triangles");
    check_refused("a.stl", "<html>", "line 1: '<html>' does not belong");
    check_warned("a.stl", binary_stl("", 1), "beyond the 1 triangles");
}

TEST_CASE("float32 far from the origin gets a warning") {
    const auto triangle_at = [](float x) { return little_endian(x, 0.F, 0.F, x + 9, 0.F, 0.F, x, 9.F, 0.F); };
    const auto stl_at = [&](float x) {
        return std::string(80, ' ') + little_endian(1, 0, 0, 0) + triangle_at(x) + "  ";
    };
    check_mesh("a.stl", stl_at(100), {100, 0, 0, 109, 0, 0, 100, 9, 0});
    check_warned("a.stl", stl_at(5400000), "float32, which rounds them by up to 0.25");
    const std::string header =
        ply_header("binary_little_endian", replaced(ply_vertices, "4", "3") + replaced(ply_faces, "2", "1"));
    check_warned("a.ply", header + triangle_at(5400000) + little_endian('\3', 0, 1, 2), "float32");
}

TEST_CASE("a mesh file that is cut short is refused") {
    const std::vector<std::pair<std::string, std::string>> files{
        {"a.off", off.substr(0, off.size() - 1)},
        {"a.ply", ply.substr(0, ply.size() - 1)},
        {"a.stl", stl.substr(0, stl.rfind(" part"))},
        {"a.stl", binary_stl("solid part")},
        {"a.ply", binary_ply("binary_big_endian", big)}};
    for (const auto& [name, content] : files) {
        check_mesh(name, content, clean);
        for (std::size_t length = 0; length < content.size(); ++length) {
            CAPTURE(length);
            CHECK_THROWS_WITH_AS(mesh_from(name, content.substr(0, length)), Contains(name.c_str()), Error);
        }
    }
}

TEST_CASE("the format of a mesh comes from the option, or else the extension") {
    CHECK(corners_of(mesh_from("a.stl", obj, {.format = "OBJ"})) == clean);
    check_refused("a.laz", obj, "unknown mesh format '.laz'", ErrorCode::unsupported);
    check_refused("bare", obj, "no extension", ErrorCode::unsupported);
    const TempFolder folder;
    check_error([&] { io::read_mesh(folder / "none.glb"); }, ErrorCode::io, {"none.glb", "No such file"});
    check_error([&] { io::read_mesh(folder.path()); }, ErrorCode::io, {"directory"});
}
