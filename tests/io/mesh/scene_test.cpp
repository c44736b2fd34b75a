#include <limits>

#include "io/mesh/meshes.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

const Numbers triangle{1, 0, 0, 0, 2, 0, 0, 0, 3};

/// Three vertices, and two triangles of which the second is degenerate.
std::string gltf_buffer(float x = 1, int last_corner = 0) {
    return little_endian(x, 0.F, 0.F, 0.F, 2.F, 0.F, 0.F, 0.F, 3.F) +
           little_endian(0, 1, 2, 0, 0, last_corner);
}

std::string gltf(const std::string& nodes, const std::string& uri = "") {
    return R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[)" + nodes + R"(],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1},{"attributes":{"POSITION":0},"mode":3}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
{"bufferView":0,"byteOffset":36,"componentType":5125,"count":6,"type":"SCALAR"}],
"bufferViews":[{"buffer":0,"byteLength":60}],"buffers":[{)" +
           uri + R"("byteLength":60}]})";
}

std::string glb(std::string json, const std::string& buffer = gltf_buffer()) {
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto size = [](std::size_t bytes) { return little_endian(static_cast<std::uint32_t>(bytes)); };
    return "glTF" + size(2) + size(28 + json.size() + buffer.size()) + size(json.size()) + "JSON" + json +
           size(buffer.size()) + "BIN" + '\0' + buffer;
}

const std::string one_node = R"({"mesh":0})";
const Numbers gltf_corners{1, 0, 0, 0, 2, 0, 0, 0, 3, 1, 0, 0, 1, 0, 0, 1, 0, 0};

const std::string collada = R"(<?xml version="1.0"?>
<COLLADA version="1.4.1"><asset><unit meter="1"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh><source id="s">
<float_array id="a" count="9">1 0 0 0 2 0 0 0 3</float_array>
<technique_common><accessor source="#a" count="3" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>)";

const std::string fbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
 FBXVersion: 7400
}
GlobalSettings: {
 Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UnitScaleFactor", "double", "Number", "",2.54
 }
}
Objects: {
 Geometry: 1, "Geometry::g", "Mesh" {
  Vertices: *9 {
   a: 1,0,0,0,2,0,0,0,3
  }
  PolygonVertexIndex: *3 {
   a: 0,1,-3
  }
 }
 Model: 2, "Model::m", "Mesh" {
  Version: 232
 }
}
Connections: {
 C: "OO",2,0
 C: "OO",1,2
}
)";

}  // namespace

TEST_CASE("glTF: in one file or two, under any name, without its lines") {
    check_mesh("a.GLB", glb(gltf(one_node)), gltf_corners);
    CHECK(corners_of(mesh_from("download", glb(gltf(one_node)), {.format = "glb"})) == gltf_corners);
    const TempFolder folder;
    const auto path = folder.save("a.gltf", gltf(one_node, R"("uri":"a.bin",)"));
    check_error([&] { io::read_mesh(path); }, ErrorCode::invalid_data, {"a.gltf", "a.bin"});
    folder.save("a.bin", gltf_buffer());
    CHECK(corners_of(io::read_mesh(path)) == gltf_corners);
}

TEST_CASE("nodes place each instance, and a mirrored one still faces outward") {
    const std::string nodes = R"({"translation":[10,0,0],"children":[1,2]},{"mesh":0,"rotation":[0,0,1,0]},
{"mesh":0,"scale":[-2,1,1]})";
    check_mesh("a.glb", glb(gltf(nodes)), {9, 0, 0, 10, -2, 0, 10, 0, 3, 9, 0, 0, 9, 0, 0, 9, 0, 0,  //
                                           8, 0, 0, 10, 0,  3, 10, 2, 0, 8, 0, 0, 8, 0, 0, 8, 0, 0});
}

TEST_CASE("Z-up files keep their axes, and only Collada is scaled") {
    check_mesh("a.dae", collada, triangle);
    check_mesh("a.dae", replaced(collada, "meter=\"1\"", "meter=\"0.5\""), {0.5, 0, 0, 0, 1, 0, 0, 0, 1.5});
    check_mesh("a.fbx", fbx, triangle);
    check_mesh("a.dxf",
               replaced("0 SECTION 2 ENTITIES 0 3DFACE 8 0 10 1 20 0 30 0 11 0 21 2 31 0 12 0 22 0 32 3 "
                        "13 0 23 0 33 3 0 ENDSEC 0 EOF ",
                        " ", "\n"),
               triangle);
}

TEST_CASE("a scene far from the origin gets a warning") {
    check_warned("a.glb", glb(gltf(R"({"mesh":0,"translation":[500000.123,5400000.456,0]})")),
                 "a.glb: coordinates near 5400002 went through float32");
}

TEST_CASE("bad scenes are refused, even where Assimp would drop the face") {
    check_refused("a.glb", glb(gltf(one_node), gltf_buffer(1, 3)), "bad index");
    check_refused("a.fbx", replaced(fbx, "0,1,-3", "0,7,-3"), "index");
    check_refused("a.dae", replaced(collada, "<p>0 1 2", "<p>0 1 3"), "index");
    check_refused("a.glb", glb(gltf(one_node), gltf_buffer(std::numeric_limits<float>::quiet_NaN())),
                  "not finite");
    check_refused("a.dae", replaced(collada, "<instance_geometry url=\"#g\"/>", ""), "no triangles");
    check_refused("a.dae", collada.substr(0, collada.size() / 2), "Assimp cannot read it");
    check_refused("a.glb", "", "Assimp cannot read it");
}

TEST_CASE("what ends Assimp's process is an error for the caller") {
    const std::string endless =
        replaced(collada, "<instance_geometry", "<instance_node url=\"#n\"/><instance_geometry");
    CHECK_THROWS_WITH_AS(mesh_from("a.dae", endless), doctest::Contains("a.dae: Assimp"), Error);
    CHECK_THROWS_WITH_AS(mesh_from("a.dae", replaced(collada, "count=\"9\"", "count=\"2000000000\"")),
                         doctest::Contains("a.dae: Assimp"), Error);
}

#ifndef __SANITIZE_ADDRESS__  // its allocator ends the process without a word to the new-handler
TEST_CASE("Assimp keeps to the memory limit") {
    const std::string padded = collada + std::string(40 << 20, ' ');
    CHECK(corners_of(mesh_from("a.dae", padded, {.memory_limit = 400 << 20})) == triangle);
    check_error([&] { mesh_from("a.dae", padded, {.memory_limit = 4 << 20}); }, ErrorCode::out_of_memory,
                {"a.dae", "4 MiB"});
}
#endif
