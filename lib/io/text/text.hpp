#pragma once

#include "io/format.hpp"
#include "io/table/input_file.hpp"

/// Delimited text: .xyz, .csv, .txt, .tsv and .asc.
namespace pointcl::io::text {

/// Throws if the file is binary, or of a format whose header would pass for titles.
void refuse_other_formats(InputFile& input);

std::unique_ptr<Source> open_input(InputFile input, const ReadOptions& options);
std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options);
std::unique_ptr<Sink> open_sink(OutputFile& file, const WriteOptions& options);

}  // namespace pointcl::io::text
