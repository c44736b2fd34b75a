#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "io/bytes.hpp"

namespace pointcl::io {

/// A file that several threads read at any offset. It stays readable after its path is replaced.
class RegularFile {
public:
    explicit RegularFile(const std::filesystem::path& path);
    RegularFile(const RegularFile&) = delete;
    RegularFile& operator=(const RegularFile&) = delete;
    ~RegularFile();

    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Throws unless the file holds these bytes. `part` names them in the message.
    void require(std::uint64_t offset, std::uint64_t count, std::string_view part) const;
    [[nodiscard]] Bytes read(std::uint64_t offset, std::uint64_t count, std::string_view part) const;
    void read_into(std::uint64_t offset, std::span<std::byte> bytes) const;

private:
    int descriptor_;
    std::uint64_t size_ = 0;
};

}  // namespace pointcl::io
