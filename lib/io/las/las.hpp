#pragma once

#include "io/format.hpp"

namespace pointcl::io::las {

/// LAS and LAZ. The header, not the extension, says whether the points are compressed.
std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);

/// Compresses when `options.format` is "laz".
std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options);

}  // namespace pointcl::io::las
