#include "offload/codec/encoder.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "offload/codec/morton.hpp"
#include "offload/radix_sort.hpp"

namespace pointcl::offload {

std::uint32_t shift_for(double step, double voxel_size) {
    constexpr double rounding = 1e-6;
    const double shift = voxel_bits + std::floor(std::log2(step / voxel_size) + rounding);
    return static_cast<std::uint32_t>(std::clamp<double>(shift, least_shift, most_shift));
}

Encoder::Encoder() : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
    if (!compressor_) throw std::bad_alloc();
    // Deltas hardly repeat, so higher levels gain next to nothing.
    ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
}

void Encoder::encode(const Frame& frame, std::uint64_t number, const Encoding& encoding,
                     const std::function<void(std::string)>& send) {
    const Columns counts = choose(frame, encoding);
    std::size_t left = chosen_[0].size() + chosen_[1].size(), column = 0;
    for (Slice slice{number, frame.grid}; !slice.is_last(); ++slice.index) {
        const std::size_t share = left / static_cast<std::size_t>(encoding.slices - slice.index);
        std::size_t taken = 0;
        while (taken < std::max<std::size_t>(share, 1) && taken < left) taken += counts[column++];
        left -= taken;
        slice.begin = slice.end;
        slice.end = static_cast<std::uint16_t>(left == 0 ? grid_voxels : column << (block_bits - voxel_bits));

        ZSTD_CCtx_reset(compressor_.get(), ZSTD_reset_session_only);
        payload_.clear();
        slice.coarse = pack(chosen_[0], encoding.coarse_shift, slice);
        slice.fine = pack(chosen_[1], encoding.fine_shift, slice);
        compress({}, ZSTD_e_end);
        slice.payload = payload_;
        std::string message = message_of(Request{slice});
        if (message.size() > max_message_bytes) {
            fail(ErrorCode::unsupported,
                 "a slice takes over {} bytes: send more slices, or a larger fine step", max_message_bytes);
        }
        send(std::move(message));
    }
}

Encoder::Columns Encoder::choose(const Frame& frame, const Encoding& encoding) {
    Columns counts{};
    for (std::vector<Place>& places : chosen_) places.clear();
    // A scanner's next point often lies in the same cell, and then costs nothing more.
    Place last{-1, -1, -1};
    std::uint32_t last_shift = 0;
    for (const Place& place : frame.places) {
        if (((place[0] ^ last[0]) | (place[1] ^ last[1]) | (place[2] ^ last[2])) >> last_shift == 0) continue;
        const bool is_fine = !encoding.regions || encoding.regions->holds(place);
        chosen_[is_fine].push_back(place);
        ++counts[static_cast<std::size_t>(place[0] >> block_bits)];
        last = place;
        last_shift = is_fine ? encoding.fine_shift : encoding.coarse_shift;
    }
    return counts;
}

Slice::Cells Encoder::pack(const std::vector<Place>& places, std::uint32_t shift, const Slice& slice) {
    codes_.clear();
    const std::int32_t begin = slice.begin << voxel_bits, end = slice.end << voxel_bits;
    for (const Place& place : places)
        if (place[0] >= begin && place[0] < end) codes_.push_back(morton_code(place, shift));
    radix_sort(codes_, 0, 3 * (place_bits - static_cast<int>(shift)), spare_);
    codes_.erase(std::ranges::unique(codes_).begin(), codes_.end());

    // The first bytes of the gaps go apart from the rest, since their statistics differ.
    heads_.resize(codes_.size());
    tails_.clear();
    std::uint64_t next = 0;
    const auto take_byte = [](std::uint64_t& gap) {
        const std::uint64_t low = gap & 0x7F;
        gap >>= 7;
        return static_cast<char>(low | (gap ? 0x80 : 0));
    };
    for (std::size_t i = 0; i < codes_.size(); ++i) {
        std::uint64_t gap = codes_[i] - std::exchange(next, codes_[i] + 1);
        heads_[i] = take_byte(gap);
        while (gap) tails_ += take_byte(gap);
    }
    compress(heads_, ZSTD_e_flush);
    compress(tails_, ZSTD_e_flush);
    return {static_cast<std::uint32_t>(codes_.size()), shift};
}

void Encoder::compress(std::string_view plain, ZSTD_EndDirective ending) {
    const std::size_t used = payload_.size();
    payload_.resize(used + ZSTD_compressBound(plain.size()));
    ZSTD_inBuffer in{plain.data(), plain.size(), 0};
    ZSTD_outBuffer out{payload_.data(), payload_.size(), used};
    if (const std::size_t left = ZSTD_compressStream2(compressor_.get(), &out, &in, ending); left != 0)
        fail(ErrorCode::out_of_memory, "cannot compress a slice: {}", ZSTD_getErrorName(left));
    payload_.resize(out.pos);
}

}  // namespace pointcl::offload
