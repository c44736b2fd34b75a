#pragma once

#include "io/format.hpp"

/// PTS and PTX: scans as lines of numbers, each scan under a header that counts them.
namespace pointcl::io::leica {

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace pointcl::io::leica
