#pragma once

#include <array>

#include "io/format.hpp"

namespace pointcl::io::pcd {

/// The bytes of a packed `rgb` or `rgba`, as they lie in a record.
constexpr std::array<std::string_view, 4> channels{"blue", "green", "red", "alpha"};

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);
std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options);

}  // namespace pointcl::io::pcd
