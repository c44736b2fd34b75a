#pragma once

#include "io/format.hpp"

namespace pointcl::io::ply {

/// The text of the comment that holds a header's padding. A reader does not hand it on.
constexpr std::string_view signature = "written by pointcl";

/// PLY has no 64-bit integers, so one is stored as two adjacent properties with these endings.
constexpr std::string_view low_half = "_low32";
constexpr std::string_view high_half = "_high32";

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);
std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options);

}  // namespace pointcl::io::ply
