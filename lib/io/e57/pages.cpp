#include "io/e57/pages.hpp"

#include <isa-l/crc.h>

#include "core/fail.hpp"

namespace pointcl::io::e57 {
namespace {

constexpr std::size_t payload_bytes = page_bytes - 4;
constexpr std::size_t most_pages_at_once = 32;

/// The checksum is CRC-32C, and the one big-endian value in the format.
bool is_intact(std::byte* page) {
    std::uint32_t stored = 0;
    for (std::size_t i = payload_bytes; i < page_bytes; ++i)
        stored = stored << 8 | std::to_integer<unsigned>(page[i]);
    return stored == ~crc32_iscsi(reinterpret_cast<unsigned char*>(page), payload_bytes, ~0U);
}

}  // namespace

std::uint64_t logical_offset(std::uint64_t physical) {
    return physical / page_bytes * payload_bytes +
           std::min<std::uint64_t>(physical % page_bytes, payload_bytes);
}

Range Pages::range(std::uint64_t physical, std::uint64_t size, std::string_view part) const {
    const std::uint64_t begin = logical_offset(physical);
    const std::uint64_t all = file_->size() / page_bytes * payload_bytes;
    if (begin > all || size > all - begin) {
        fail(ErrorCode::invalid_data, "the file is cut short or damaged: {} would go on past its end", part);
    }
    return {begin, begin + size};
}

void Pages::load_pages(std::uint64_t first, std::size_t count) {
    file_->require(first * page_bytes, count * page_bytes, "all its pages");
    first_held_ = first;
    held_.resize(count * page_bytes);
    file_->read_into(first * page_bytes, held_);
    for (std::size_t page = 0; page < count; ++page) {
        if (is_intact(&held_[page * page_bytes])) continue;
        held_.clear();
        fail(ErrorCode::invalid_data, "the file is damaged: the page at byte {} fails its checksum",
             (first + page) * page_bytes);
    }
}

void Pages::read(std::uint64_t offset, std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        const std::uint64_t page = offset / payload_bytes;
        const std::size_t within = offset % payload_bytes;
        if (page < first_held_ || page - first_held_ >= held_.size() / page_bytes) {
            load_pages(page, std::min(most_pages_at_once, (within + bytes.size() - 1) / payload_bytes + 1));
        }
        const std::size_t count = std::min(bytes.size(), payload_bytes - within);
        std::memcpy(bytes.data(), &held_[(page - first_held_) * page_bytes + within], count);
        bytes = bytes.subspan(count);
        offset += count;
    }
}

}  // namespace pointcl::io::e57
