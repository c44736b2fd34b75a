#include "offload/codec/decoder.hpp"

#include <zstd_errors.h>

#include "core/fail.hpp"
#include "offload/codec/morton.hpp"

namespace pointcl::offload {
namespace {

constexpr std::size_t most_gap_bytes = 8;

[[noreturn]] void fail_short() {
    fail(ErrorCode::invalid_data, "the payload holds fewer cells than the slice counts");
}

/// Returns what is left of `plain`.
std::string_view unpack(std::string_view plain, const Slice::Cells& cells, const Slice& slice,
                        std::vector<Place>& places) {
    if (plain.size() < cells.count) fail_short();
    const std::uint64_t codes = std::uint64_t{1} << 3 * (place_bits - cells.shift);
    const std::int32_t begin = slice.begin << voxel_bits, end = slice.end << voxel_bits;
    std::size_t tail = cells.count;
    std::uint64_t next = 0;
    for (const char head : plain.substr(0, cells.count)) {
        auto byte = static_cast<std::uint8_t>(head);
        std::uint64_t gap = byte & 0x7F;
        for (std::size_t taken = 1; byte & 0x80; ++taken) {
            if (tail == plain.size()) fail_short();
            if (taken == most_gap_bytes)
                fail(ErrorCode::invalid_data, "a gap has over {} bytes", most_gap_bytes);
            byte = static_cast<std::uint8_t>(plain[tail++]);
            gap |= std::uint64_t{byte & 0x7FU} << 7 * taken;
        }
        const std::uint64_t code = next + gap;
        const Place place = cell_centre(code, cells.shift);
        if (code >= codes || place[0] < begin || place[0] >= end)
            fail(ErrorCode::invalid_data, "a cell lies outside its slice");
        places.push_back(place);
        next = code + 1;
    }
    return plain.substr(tail);
}

}  // namespace

Decoder::Decoder() : decompressor_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!decompressor_) throw std::bad_alloc();
}

const std::vector<Place>& Decoder::decode(const Slice& slice) {
    places_.clear();
    std::string_view plain = expand(slice);
    for (const Slice::Cells& cells : {slice.coarse, slice.fine}) plain = unpack(plain, cells, slice, places_);
    if (!plain.empty()) fail(ErrorCode::invalid_data, "the payload holds more cells than the slice counts");
    return places_;
}

std::string_view Decoder::expand(const Slice& slice) {
    // zstd would also take several frames, and its formats from before version 1.
    const std::string_view payload = slice.payload;
    if (!payload.starts_with("\x28\xB5\x2F\xFD") ||
        ZSTD_findFrameCompressedSize(payload.data(), payload.size()) != payload.size())
        fail(ErrorCode::invalid_data, "the payload is not one whole zstd frame");
    const std::size_t room = most_gap_bytes * (std::size_t{slice.coarse.count} + slice.fine.count);
    if (plain_.size() < room) plain_.resize(room);
    const std::size_t size =
        ZSTD_decompressDCtx(decompressor_.get(), plain_.data(), room, payload.data(), payload.size());
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall)
        fail(ErrorCode::invalid_data, "the payload expands past the {} bytes that its cells can take", room);
    if (ZSTD_isError(size))
        fail(ErrorCode::invalid_data, "the payload is damaged: {}", ZSTD_getErrorName(size));
    return {plain_.data(), size};
}

}  // namespace pointcl::offload
