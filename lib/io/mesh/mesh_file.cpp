#include <pointcl/mesh_file.hpp>

#include <array>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "io/file_name.hpp"
#include "io/mesh/readers.hpp"
#include "io/mesh/scene.hpp"

namespace pointcl::io {
namespace {

struct OwnFormat {
    std::string_view extension;
    void (*read)(InputFile& input, mesh::Builder& mesh);
};

constexpr std::array own_formats{OwnFormat{"obj", mesh::read_obj}, OwnFormat{"off", mesh::read_off},
                                 OwnFormat{"ply", mesh::read_ply}, OwnFormat{"stl", mesh::read_stl}};

std::string format_of(const std::filesystem::path& path, const std::string& requested) {
    return extension_of(path, requested).erase(0, 1);
}

}  // namespace

Mesh read_mesh(const std::filesystem::path& path, const MeshReadOptions& options) {
    const FileName name(path, Access::read);
    return name.in_errors([&] {
        const std::string format = format_of(path, options.format);
        const Warn warn = name.in_warnings(options.warn);
        const MemoryLimit limit(options.memory_limit);
        InputFile input(path);
        input.peek(1);  // refuses a directory
        input.keep_to(limit);
        if (const auto own = std::ranges::find(own_formats, format, &OwnFormat::extension);
            own != own_formats.end()) {
            mesh::Builder builder(limit, warn);
            own->read(input, builder);
            return std::move(builder).finish();
        }
        if (mesh::is_scene_format(format))
            return mesh::read_scene(path, input, {format, warn, options.memory_limit});
        fail(ErrorCode::unsupported,
             "{}; pointcl reads .obj, .stl, .ply, .off, .gltf, .glb, .dae, .fbx, .3mf and Assimp's other "
             "formats",
             format.empty() ? "no extension gives the format"
                            : fmt::format("unknown mesh format '.{}'", format));
    });
}

bool is_mesh_file(const std::filesystem::path& path, const std::string& format) {
    const std::string extension = format_of(path, format);
    if (extension != "ply") {
        return std::ranges::count(own_formats, extension, &OwnFormat::extension) > 0 ||
               (!is_point_format(extension) && mesh::is_scene_format(extension));
    }
    std::error_code ignored;
    if (path == "-" || !is_regular_file(path, ignored)) return false;
    return FileName(path, Access::read).in_errors([&] {
        InputFile input(path);
        return mesh::ply_has_faces(input);
    });
}

void check_replaceable(const std::filesystem::path& path, const std::string& format) {
    try {
        if (!is_mesh_file(path, format)) return;
    } catch (const Error&) {
        return;  // the damage is reported when the file is read
    }
    fail(ErrorCode::invalid_argument, "{} is a mesh, and would lose its faces; name another output",
         path.string());
}

}  // namespace pointcl::io
