#pragma once

#include <cstdint>

#include "io/regular_file.hpp"

namespace pointcl::io::e57 {

constexpr std::size_t page_bytes = 1024;

/// A run of bytes, by logical offsets: those that do not count the checksum at the end of each page.
struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] std::uint64_t size() const { return end - begin; }
};

std::uint64_t logical_offset(std::uint64_t physical);

/// Reads by logical offsets, and checks each page that it touches. For one thread.
class Pages {
public:
    explicit Pages(const RegularFile& file) : file_(&file) {}

    /// Throws unless the file holds these bytes. `part` names them in the message.
    [[nodiscard]] Range range(std::uint64_t physical, std::uint64_t size, std::string_view part) const;

    void read(std::uint64_t offset, std::span<std::byte> bytes);

    template <class T>
    T read(std::uint64_t offset) {
        T value{};
        read(offset, std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }

private:
    void load_pages(std::uint64_t first, std::size_t count);

    const RegularFile* file_;
    std::uint64_t first_held_ = 0;
    Bytes held_;
};

}  // namespace pointcl::io::e57
