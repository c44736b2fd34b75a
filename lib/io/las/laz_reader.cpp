#include <optional>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "io/las/chunk_codec.hpp"
#include "io/las/columns.hpp"
#include "io/las/records.hpp"

namespace pointcl::io::las {
namespace {

/// The most that is decoded at once. A chunk that is larger still is decoded piece by piece, on one core.
constexpr std::size_t window_bytes = std::size_t{32} << 20;

using Item = std::array<std::uint16_t, 3>;  // type, size, version
constexpr std::uint16_t old_wave_packet_item = 9;

/// The type and size of each item that LASzip cuts a record into.
std::vector<std::array<std::size_t, 2>> items_of(int format, std::size_t record_size) {
    const FormatParts& parts = parts_of(format);
    const bool old = format < first_extended_format;
    std::vector<std::array<std::size_t, 2>> items{{old ? 6U : 10U, old ? 20U : 30U}};
    if (parts.time && old) items.push_back({7, 8});
    if (parts.colour && !parts.infrared) items.push_back({old ? 8U : 11U, 6});
    if (parts.infrared) items.push_back({12, 8});
    if (parts.wave_packet) items.push_back({old ? old_wave_packet_item : 13U, 29});
    if (record_size > parts.extra_bytes) items.push_back({old ? 0U : 14U, record_size - parts.extra_bytes});
    return items;
}

/// LASzip trusts its VLR to agree with the header.
bool describes(const Bytes& vlr, int format, std::size_t record_size) {
    const auto items = items_of(format, record_size);
    if (vlr.size() != laszip_vlr::items_at + items.size() * sizeof(Item)) return false;
    const bool layered = format >= first_extended_format;
    for (std::size_t i = 0; i < items.size(); ++i) {
        const auto [type, size, version] = load<Item>(&vlr[laszip_vlr::items_at + i * sizeof(Item)]);
        if (type != items[i][0] || size != items[i][1] || version < (layered ? 2 : 1)) return false;
    }
    const std::uint16_t compressor = laszip_vlr::compressor.get(vlr);
    return laszip_vlr::item_count.get(vlr) == items.size() &&
           (layered ? compressor == laszip_vlr::layered
                    : compressor == laszip_vlr::one_stream || compressor == laszip_vlr::chunked);
}

/// The older wave packets have only one coding. laz-rs calls it version 2, which LASzip refuses.
Record with_known_versions(Record description) {
    Bytes& vlr = description.payload;
    for (std::size_t at = laszip_vlr::items_at; at < vlr.size(); at += sizeof(Item)) {
        const auto [type, size, version] = load<Item>(&vlr[at]);
        if (type == old_wave_packet_item && version == 2) store(&vlr[at], Item{type, size, 1});
    }
    return description;
}

/// LASzip refuses the others too, but leaks memory when it does.
void require_known_coding(const Bytes& vlr) {
    constexpr std::uint16_t first_layered_item = 10, wave_packet_item = 13;
    bool known = laszip_vlr::coder.get(vlr) == 0;
    for (std::size_t at = laszip_vlr::items_at; at < vlr.size(); at += sizeof(Item)) {
        const auto [type, size, version] = load<Item>(&vlr[at]);
        const int newest = type >= first_layered_item ? 4 : type == old_wave_packet_item ? 1 : 2;
        known = known && version <= newest && (type != wave_packet_item || version >= 3);
    }
    if (!known) fail(ErrorCode::unsupported, "the LASzip VLR names a coding that LASzip 3.4 does not have");
}

LazLayout read_layout(const Metadata& las) {
    const Record* description = las.find(laszip_record);
    if (!description)
        fail(ErrorCode::invalid_data, "the points are compressed, but the LASzip VLR is missing");
    if (!describes(description->payload, las.format(), las.record_size())) {
        fail(ErrorCode::invalid_data, "the LASzip VLR does not describe point format {} in {} bytes",
             las.format(), las.record_size());
    }
    check_laz_record_size(las.record_size());
    LazLayout layout{las.format(), las.record_size(), with_known_versions(*description)};
    require_known_coding(layout.description.payload);
    return layout;
}

std::uint64_t find_table(const RegularFile& file, const Metadata& las) {
    const auto pointer_at = [&](std::uint64_t offset) {
        return load<std::uint64_t>(file.read(offset, 8, "the compressed points").data());
    };
    std::uint64_t start = pointer_at(las.points_start());
    if (start == UINT64_MAX) start = pointer_at(file.size() - 8);  // from a writer that could not seek
    if (start < las.points_start() + 8) {
        fail(ErrorCode::invalid_data, "the file is cut short: its writer never added the LAZ chunk table");
    }
    file.require(start, 8, "the compressed points and their chunk table");
    return start;
}

std::vector<Chunk> read_chunks(const RegularFile& file, const Metadata& las, const LazLayout& layout) {
    const Bytes& vlr = layout.description.payload;
    if (laszip_vlr::compressor.get(vlr) == laszip_vlr::one_stream) {
        return {{las.points_start(), las.points_end(file) - las.points_start(), las.count()}};
    }
    if (las.count() == 0 && las.points_end(file) - las.points_start() < las.record_size() + 8) return {};

    const std::uint64_t table_start = find_table(file, las);
    std::uint64_t position = las.points_start() + 8;
    const std::uint32_t fixed_points = laszip_vlr::chunk_points.get(vlr);
    const bool varying = fixed_points == laszip_vlr::varying || fixed_points == 0;
    // A chunk starts with one raw record, but some writers end with an empty one.
    const std::uint64_t max_chunks = (table_start - position) / las.record_size() + 1;
    // The table does not state its length, and large EVLRs may follow it.
    const auto listed = load<std::uint32_t>(file.read(table_start + 4, 4, "the chunk table").data());
    const std::uint64_t longest = 64 + 16 * std::min<std::uint64_t>(listed, max_chunks);
    const Bytes table = file.read(table_start, std::min({file.size() - table_start, longest, window_bytes}),
                                  "the chunk table");
    std::vector<Chunk> chunks = decode_chunk_table(table, varying, max_chunks);

    std::uint64_t points = 0;
    bool agrees = true;
    for (Chunk& chunk : chunks) {
        if (!varying) chunk.points = std::min<std::uint64_t>(fixed_points, las.count() - points);
        // Past the header's count, a chunk with compressed points would be lost in silence.
        if (!varying && chunk.points == 0 && chunk.bytes >= least_chunk_bytes(layout)) agrees = false;
        chunk.start = position;
        position += chunk.bytes;
        points += chunk.points;
    }
    if (position > table_start) fail(ErrorCode::invalid_data, "the LAZ chunk table is damaged");
    if (points != las.count() || !agrees) {
        fail(ErrorCode::invalid_data, "the header counts {} points, which is not what the {} LAZ chunks hold",
             las.count(), chunks.size());
    }
    std::erase_if(chunks, [](const Chunk& chunk) { return chunk.points == 0; });
    return chunks;
}

class LazReader final : public RecordReader {
public:
    LazReader(const RegularFile& file, const Metadata& las, const ReadOptions& options)
        : file_(file),
          layout_(read_layout(las)),
          chunks_(read_chunks(file, las, layout_)),
          limit_(options.memory_limit),
          window_points_(limit_.share(2, window_bytes) / layout_.record_size),
          coordinates_only_(options.coordinates_only) {
        if (layout_.format < first_extended_format) return;
        for (const Chunk& chunk : chunks_) limit_.require(chunk.bytes, "a chunk of this LAZ");  // by LASzip
    }

    ByteSpan next(std::size_t wanted) override {
        if (large_ && large_->points_left() == 0) large_.reset();
        if (!large_ && chunks_[next_chunk_].points > window_points_) {
            large_.emplace(layout_, file_, chunks_[next_chunk_], coordinates_only_);
            ++next_chunk_;
        }
        if (!large_) return decode_whole_chunks(wanted);
        const auto points = std::min<std::uint64_t>({wanted, window_points_, large_->points_left()});
        const std::span records = room_for(points);
        large_->decode(records);
        return records;
    }

private:
    std::span<std::byte> room_for(std::size_t points) {
        const std::size_t size = points * layout_.record_size;
        if (buffer_.size() < size) {
            buffer_ = Bytes();  // so that the old and the new are never held together
            buffer_.resize(size);
        }
        return std::span(buffer_).first(size);
    }

    ByteSpan decode_whole_chunks(std::size_t wanted) {
        const std::span<const Chunk> ahead = std::span(chunks_).subspan(next_chunk_);
        const std::size_t threads = host_threads();
        std::vector<std::size_t> firsts{0};
        std::size_t coders = 0;
        for (const Chunk& chunk : ahead) {
            if (firsts.size() <= threads) coders += coder_bytes(layout_, chunk.bytes);
            if (firsts.size() > 1 && coders > limit_.share(2)) break;
            const bool cores_are_even = (firsts.size() - 1) % threads == 0;
            if (firsts.back() + chunk.points > window_points_) break;
            if (firsts.back() >= wanted && cores_are_even) break;
            firsts.push_back(firsts.back() + chunk.points);
        }
        const std::span records = room_for(firsts.back());
        parallel_for(firsts.size() - 1, 1, [&](std::size_t i, std::size_t /*end*/) {
            ChunkDecoder(layout_, file_, ahead[i], coordinates_only_)
                .decode(
                    records.subspan(firsts[i] * layout_.record_size, ahead[i].points * layout_.record_size));
        });
        next_chunk_ += firsts.size() - 1;
        return records;
    }

    const RegularFile& file_;
    LazLayout layout_;
    std::vector<Chunk> chunks_;
    MemoryLimit limit_;
    std::size_t window_points_;
    bool coordinates_only_;
    std::size_t next_chunk_ = 0;
    std::optional<ChunkDecoder> large_;
    Bytes buffer_;
};

}  // namespace

std::unique_ptr<RecordReader> open_laz_reader(const RegularFile& file, const Metadata& las,
                                              const ReadOptions& options) {
    return std::make_unique<LazReader>(file, las, options);
}

}  // namespace pointcl::io::las
