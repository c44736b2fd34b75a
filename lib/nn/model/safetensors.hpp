#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <istream>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pointcl::nn {

/// A safetensors file, whose tensors are read when they are asked for. Its errors do not name the file.
class Safetensors {
public:
    struct Entry {
        std::string type;
        std::vector<std::size_t> shape;
        std::uint64_t begin = 0;  ///< In bytes after the header.
        std::uint64_t end = 0;
    };

    struct Bytes {
        std::string_view content;
    };

    /// Of all calls of values() together.
    static constexpr std::size_t max_values = std::size_t{1} << 28;
    static constexpr std::uint64_t max_header_size = 4 << 20;

    explicit Safetensors(const std::filesystem::path& path);
    explicit Safetensors(Bytes bytes);

    [[nodiscard]] const std::map<std::string, Entry>& tensors() const { return tensors_; }
    [[nodiscard]] const std::map<std::string, std::string>& metadata() const { return metadata_; }

    /// The values of a floating-point tensor that is there. Throws unless all are finite.
    std::vector<double> values(const std::string& name);

private:
    std::string read(std::uint64_t start, std::uint64_t size);
    void read_header(std::uint64_t file_size);
    void parse_header(const std::string& text, std::uint64_t data_size);

    std::unique_ptr<std::istream> file_;
    std::uint64_t data_start_ = 0;
    std::size_t values_read_ = 0;
    std::map<std::string, Entry> tensors_;
    std::map<std::string, std::string> metadata_;
};

struct TensorView {
    std::vector<std::size_t> shape;
    std::span<const float> values;
};

/// A file's bytes. It refuses what Safetensors would not read.
std::string to_safetensors(const std::map<std::string, TensorView>& tensors,
                           const std::map<std::string, std::string>& metadata);

}  // namespace pointcl::nn
