#pragma once

#include "io/format.hpp"
#include "io/table/input_file.hpp"

/// Files that hold one bare matrix with a row for each point: NumPy's .npy, and KITTI's and nuScenes' .bin.
namespace pointcl::io::array {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
    DataType type = DataType::float32;
    bool big_endian = false;
    bool fortran_order = false;
    std::vector<std::uint64_t> shape;
};

NpyHeader read_npy_header(InputFile& input);

std::unique_ptr<Source> open_npy_input(InputFile input, const ReadOptions& options);
std::unique_ptr<Source> open_npy_source(const std::filesystem::path& path, const ReadOptions& options);
std::unique_ptr<Source> open_bin_source(const std::filesystem::path& path, const ReadOptions& options);
std::unique_ptr<Sink> open_npy_sink(OutputFile& file, const WriteOptions& options);

}  // namespace pointcl::io::array
