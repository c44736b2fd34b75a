#include "io/mesh/scene.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <assimp/config.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "io/table/input_file.hpp"

namespace pointcl::io::mesh {
namespace {

using Transform = aiMatrix4x4t<double>;

/// Assimp turns these Z-up formats to Y-up, and has no switch for it.
Transform back_to_authored_axes(std::string_view format) {
    constexpr auto turned = std::to_array<std::string_view>({"3ds", "ase", "dxf", "ifc", "ifczip"});
    if (std::ranges::count(turned, format) == 0) return {};
    return {1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1};
}

void add_instance(const aiMesh& part, const Transform& transform, Place place, Builder& mesh) {
    const std::span faces(part.mFaces, part.mNumFaces);
    if (std::ranges::none_of(faces, [](const aiFace& face) { return face.mNumIndices >= 3; })) return;
    const std::int64_t first = mesh.vertex_count();
    for (const aiVector3D& stored : std::span(part.mVertices, part.mNumVertices)) {
        const aiVector3t<double> placed = transform * aiVector3t<double>(stored.x, stored.y, stored.z);
        mesh.add_vertex({placed.x, placed.y, placed.z}, place);
    }
    const bool mirrored = transform.Determinant() < 0;
    std::vector<std::int64_t> corners;
    for (const aiFace& face : faces) {
        if (face.mNumIndices < 3) continue;
        corners.clear();
        for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
            if (index >= part.mNumVertices) {
                fail(ErrorCode::invalid_data,
                     "mesh {}: vertex index {} is out of range: there are {} vertices, from 0", place.number,
                     index, part.mNumVertices);
            }
            corners.push_back(first + index);
        }
        if (mirrored) std::reverse(corners.begin() + 1, corners.end());
        mesh.add_face(corners, place);
    }
}

void add_node(const aiScene& scene, const aiNode& node, const Transform& parent, Builder& mesh) {
    const Transform transform = parent * static_cast<Transform>(node.mTransformation);
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
        if (index >= scene.mNumMeshes)
            fail(ErrorCode::invalid_data, "a node refers to mesh {} of {}", index, scene.mNumMeshes);
        add_instance(*scene.mMeshes[index], transform, {"mesh", index}, mesh);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
        add_node(scene, *child, transform, mesh);
}

/// Assimp goes by the name, and needs the path to find a file's companions.
const aiScene* import(Assimp::Importer& importer, const std::filesystem::path& path,
                      const std::string& format) {
    if (lower_case(path.extension()) == "." + format) return importer.ReadFile(path.c_str(), 0);
    InputFile input(path);
    const std::string_view bytes = input.peek(SIZE_MAX / 2);
    return importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, format.c_str());
}

}  // namespace

bool is_scene_format(const std::string& format) {
    return !format.empty() && Assimp::Importer().IsExtensionSupported("." + format);
}

void read_scene(const std::filesystem::path& path, const std::string& format, Builder& mesh) {
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);  // or bones get made-up triangles
    const aiScene* scene = import(importer, path, format);
    if (!scene) fail(ErrorCode::invalid_data, "Assimp cannot read it: {}", importer.GetErrorString());
    mesh.note_float32();
    if (scene->mRootNode) add_node(*scene, *scene->mRootNode, back_to_authored_axes(format), mesh);
}

}  // namespace pointcl::io::mesh
