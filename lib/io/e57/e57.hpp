#pragma once

#include "io/format.hpp"

/// ASTM E2807: scans in binary sections, which an XML section describes.
namespace pointcl::io::e57 {

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace pointcl::io::e57
