#pragma once

#include <cstdint>
#include <vector>

#include "io/bytes.hpp"

/// The table at the end of a LAZ file's points. LASzip's API keeps it to itself, and with it the means to
/// work on several chunks at once.
namespace pointcl::io::las {

/// A run of points that is compressed on its own.
struct Chunk {
    std::uint64_t start = 0;  ///< In the file; not part of the table.
    std::uint64_t bytes = 0;
    std::uint64_t points = 0;  ///< In the table only where chunks vary in size.
};

/// The table for chunks of a fixed number of points.
Bytes encode_chunk_table(const std::vector<Chunk>& chunks);

/// `table` may go on past its end. A table of more than `max_chunks` is refused.
std::vector<Chunk> decode_chunk_table(ByteSpan table, bool has_points, std::uint64_t max_chunks);

}  // namespace pointcl::io::las
