#pragma once

#include <filesystem>
#include <string>

#include "io/lower_case.hpp"

namespace pointcl::io {

/// The format that `requested` names, with or without its dot, or else the path's: in lower case, with the
/// dot.
inline std::string extension_of(const std::filesystem::path& path, const std::string& requested = {}) {
    if (requested.empty()) return lower_case(path.extension().string());
    return lower_case(requested.starts_with('.') ? requested : "." + requested);
}

}  // namespace pointcl::io
