#include "io/mesh/scene.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include <assimp/DefaultIOSystem.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <assimp/DefaultLogger.hpp>
#include <assimp/IOStream.hpp>
#include <assimp/Importer.hpp>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "io/mesh/builder.hpp"
#include "io/mesh/child_process.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::mesh {
namespace {

using Transform = aiMatrix4x4t<double>;

/// Assimp's messages may quote the file.
std::string one_line(std::string_view message) {
    constexpr std::size_t longest = 240;
    return std::string(trim(excerpt(message, longest)));
}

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

/// Counts the bytes of the file and of its companions, such as the buffers of a glTF.
class CountingFiles final : public Assimp::DefaultIOSystem {
public:
    explicit CountingFiles(AllowFor allow_for) : allow_for_(std::move(allow_for)) {}

    Assimp::IOStream* Open(const char* path, const char* mode) override {
        Assimp::IOStream* stream = DefaultIOSystem::Open(path, mode);
        if (stream && opened_.insert(path).second) allow_for_(bytes_ += stream->FileSize());
        return stream;
    }

private:
    AllowFor allow_for_;
    std::set<std::string> opened_;
    std::uint64_t bytes_ = 0;
};

/// Several importers drop or clamp bad faces, and say so only in the log.
class Complaints final : public Assimp::LogStream {
public:
    void write(const char* message) override {
        const std::string lower = lower_case(message);
        const auto mentions = [&](std::initializer_list<std::string_view> words) {
            return std::ranges::any_of(words,
                                       [&](auto word) { return lower.find(word) != std::string::npos; });
        };
        if (mentions({"material", "textur", "image", "uv", "color", "normal", "tangent", "bone", "anim",
                      "light", "camera"}))
            return;
        const std::string_view line = message;
        const std::string_view text = line.substr(line.find(':') + 1);  // after the severity and thread
        if (mentions({"index", "indices"}) && mentions({"range", "bounds", "overflow"})) {
            if (bad_index.empty()) bad_index = one_line(text);
        } else if (line.starts_with("Error") && first_error.empty()) {
            first_error = one_line(text);
        }
    }

    std::string bad_index;
    std::string first_error;
};

Mesh import_scene(const std::filesystem::path& path, InputFile& input, const MeshReadOptions& options,
                  const AllowFor& allow_for) {
    auto* complaints = new Complaints;  // the logger owns it
    Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)
        ->attachStream(complaints, Assimp::Logger::Warn | Assimp::Logger::Err);
    Assimp::Importer importer;
    importer.SetIOHandler(new CountingFiles(allow_for));
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
    importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);  // or bones get made-up triangles

    // Assimp goes by the name, and opens a file several times.
    const aiScene* scene = nullptr;
    if (lower_case(path.extension()) == "." + options.format && input.remaining()) {
        scene = importer.ReadFile(path.c_str(), 0);
    } else {
        const std::string_view bytes = input.peek(SIZE_MAX / 2);
        allow_for(bytes.size());
        scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, options.format.c_str());
    }
    if (!complaints->bad_index.empty())
        fail(ErrorCode::invalid_data, "Assimp finds a bad index: {}", complaints->bad_index);
    if (!scene)
        fail(ErrorCode::invalid_data, "Assimp cannot read it: {}", one_line(importer.GetErrorString()));
    if (!complaints->first_error.empty())
        options.warn("parts may be missing, since Assimp reports: " + complaints->first_error);

    Builder mesh(MemoryLimit(options.memory_limit), options.warn);
    mesh.note_float32();
    if (scene->mRootNode) add_node(*scene, *scene->mRootNode, back_to_authored_axes(options.format), mesh);
    return std::move(mesh).finish();
}

}  // namespace

bool is_scene_format(const std::string& format) {
    return !format.empty() && Assimp::Importer().IsExtensionSupported("." + format);
}

Mesh read_scene(const std::filesystem::path& path, InputFile& input, const MeshReadOptions& options) {
    const auto job = [&](const Warn& warn, const AllowFor& allow_for) {
        return import_scene(path, input, {options.format, warn, options.memory_limit}, allow_for);
    };
    return run_in_child(job, options.memory_limit, options.warn);
}

}  // namespace pointcl::io::mesh
