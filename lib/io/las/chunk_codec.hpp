#pragma once

#include <memory>

#include "io/las/chunk_table.hpp"
#include "io/las/metadata.hpp"

/// The only user of LASzip. LASzip sees each chunk as a small file of its own, with a header that we made,
/// so chunks can be coded side by side and it never parses a user's header.
namespace pointcl::io::las {

/// Refuses very long records, since LASzip keeps several kilobytes of models for each of their bytes.
void check_laz_record_size(std::size_t size);

/// The payload of the LASzip VLR.
namespace laszip_vlr {
constexpr Slot<std::uint16_t> compressor{0};
constexpr Slot<std::uint16_t> coder{2};
constexpr Slot<std::uint32_t> chunk_points{12};
constexpr Slot<std::int64_t> trailing_records{16};  // an index that LAStools appended; else -1
constexpr Slot<std::uint16_t> item_count{32};
constexpr std::size_t items_at = 34;

// Values of `compressor`:
constexpr std::uint16_t one_stream = 1;
constexpr std::uint16_t chunked = 2;
constexpr std::uint16_t layered = 3;
// A value of `chunk_points`:
constexpr std::uint32_t varying = UINT32_MAX;
}  // namespace laszip_vlr

struct LazLayout {
    int format = 0;
    std::size_t record_size = 0;
    Record description;  ///< The LASzip VLR.
};

LazLayout make_laz_layout(int format, std::size_t record_size, std::uint32_t chunk_points);

/// A smaller chunk holds no point.
std::size_t least_chunk_bytes(const LazLayout& layout);

/// About what LASzip holds while it codes a chunk of that many compressed bytes.
std::size_t coder_bytes(const LazLayout& layout, std::size_t chunk_bytes);

/// Compresses at most one chunk's worth of records.
Bytes encode_chunk(const LazLayout& layout, ByteSpan records);

class ChunkDecoder {
public:
    ChunkDecoder(const LazLayout& layout, const RegularFile& file, const Chunk& chunk, bool coordinates_only);
    ~ChunkDecoder();

    [[nodiscard]] std::uint64_t points_left() const;
    /// Fills `records` with the next points.
    void decode(std::span<std::byte> records);

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace pointcl::io::las
