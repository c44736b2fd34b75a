#include <pointcl/mesh_file.hpp>

#include <array>

#include "core/fail.hpp"
#include "io/file_name.hpp"
#include "io/lower_case.hpp"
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
    const std::string extension = requested.empty() ? path.extension().string() : requested;
    return lower_case(extension.substr(extension.starts_with('.') ? 1 : 0));
}

}  // namespace

Mesh read_mesh(const std::filesystem::path& path, const MeshReadOptions& options) {
    const FileName name(path, Access::read);
    return name.in_errors([&] {
        const std::string format = format_of(path, options.format);
        const MemoryLimit limit(options.memory_limit);
        mesh::Builder builder(limit, name.in_warnings(options.warn));
        InputFile input(path);
        input.keep_to(limit);
        if (const auto own = std::ranges::find(own_formats, format, &OwnFormat::extension);
            own != own_formats.end()) {
            own->read(input, builder);
        } else if (mesh::is_scene_format(format)) {
            mesh::read_scene(path, format, builder);
        } else {
            fail(ErrorCode::unsupported,
                 "{}; pointcl reads .obj, .stl, .ply, .off, .gltf, .glb, .dae, .fbx, .3mf and Assimp's other "
                 "formats",
                 format.empty() ? "no extension gives the format"
                                : fmt::format("unknown mesh format '.{}'", format));
        }
        return std::move(builder).finish();
    });
}

}  // namespace pointcl::io
