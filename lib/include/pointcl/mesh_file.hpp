#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include <pointcl/export.hpp>
#include <pointcl/io.hpp>
#include <pointcl/mesh.hpp>

namespace pointcl::io {

struct MeshReadOptions {
    std::string format;  ///< An extension without its dot; by default the path's own.
    Warn warn;
    /// About the most bytes that reading may take; 0 for no limit. A larger file is refused with
    /// ErrorCode::out_of_memory.
    std::size_t memory_limit = 0;
};

/// Reads OBJ, STL, PLY, OFF and what else Assimp reads, as one mesh with the triangles in the file's order.
/// Polygons become triangles. A file without triangles, a non-finite vertex or a bad index is an error.
POINTCL_API Mesh read_mesh(const std::filesystem::path& path, const MeshReadOptions& options = {});

/// Whether the format is one for meshes. A PLY file is one if it has faces, which a pipe cannot be asked.
POINTCL_API bool is_mesh_file(const std::filesystem::path& path, const std::string& format = {});

/// For an input that points are about to replace: throws if it is a mesh, whose faces would be lost.
POINTCL_API void check_replaceable(const std::filesystem::path& path, const std::string& format = {});

}  // namespace pointcl::io
