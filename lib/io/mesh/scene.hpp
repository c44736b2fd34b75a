#pragma once

#include <filesystem>
#include <string>

#include <pointcl/mesh_file.hpp>

#include "io/table/input_file.hpp"

/// The formats that Assimp reads. A `format` is an extension in lower case, without its dot.
namespace pointcl::io::mesh {

bool is_scene_format(const std::string& format);

/// Every instance of every mesh, where its nodes put it. `options` has its `format` and `warn` set.
Mesh read_scene(const std::filesystem::path& path, InputFile& input, const MeshReadOptions& options);

}  // namespace pointcl::io::mesh
