#pragma once

#include <filesystem>
#include <string>

#include "io/mesh/builder.hpp"

/// The formats that Assimp reads. A `format` is an extension in lower case, without its dot.
namespace pointcl::io::mesh {

bool is_scene_format(const std::string& format);

/// Adds every instance of every mesh, where its nodes put it.
void read_scene(const std::filesystem::path& path, const std::string& format, Builder& mesh);

}  // namespace pointcl::io::mesh
