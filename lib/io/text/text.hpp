#pragma once

#include "io/format.hpp"

/// Delimited text: .xyz, .csv, .txt, .tsv and .asc.
namespace pointcl::io::text {

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);
std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options);

}  // namespace pointcl::io::text
