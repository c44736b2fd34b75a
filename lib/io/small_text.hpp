#pragma once

#include <filesystem>
#include <string>

#include <pointcl/export.hpp>

namespace pointcl::io::detail {

/// A whole text file without its byte-order mark; UTF-16 arrives as UTF-8. Errors do not name the file.
POINTCL_API std::string read_small_text(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace pointcl::io::detail
