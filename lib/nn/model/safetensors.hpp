#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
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

    /// Of all calls of values() together.
    static constexpr std::size_t max_values = std::size_t{1} << 28;

    explicit Safetensors(const std::filesystem::path& path);

    [[nodiscard]] const std::map<std::string, Entry>& tensors() const { return tensors_; }
    [[nodiscard]] const std::map<std::string, std::string>& metadata() const { return metadata_; }

    /// The values of a floating-point tensor that is there. Throws unless all are finite.
    std::vector<double> values(const std::string& name);

private:
    std::string read(std::uint64_t start, std::uint64_t size);
    void parse_header(const std::string& text, std::uint64_t data_size);

    std::ifstream file_;
    std::uint64_t data_start_ = 0;
    std::size_t values_read_ = 0;
    std::map<std::string, Entry> tensors_;
    std::map<std::string, std::string> metadata_;
};

}  // namespace pointcl::nn
