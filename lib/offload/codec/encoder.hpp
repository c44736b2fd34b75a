#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <zstd.h>

#include "offload/codec/protocol.hpp"
#include "offload/codec/region_mask.hpp"

namespace pointcl::offload {

struct Encoding {
    std::uint32_t coarse_shift = voxel_bits;
    std::uint32_t fine_shift = voxel_bits;
    const RegionMask* regions = nullptr;  ///< Without any, all is fine.
    int slices = 1;                       ///< At most.
};

/// The shift of the widest cell that is no wider than `step`, or else of the narrowest.
std::uint32_t shift_for(double step, double voxel_size);

/// Turns frames into messages, and keeps its memory between them.
class Encoder {
public:
    Encoder();

    /// Hands over each slice as soon as it is made.
    void encode(const Frame& frame, std::uint64_t number, const Encoding& encoding,
                const std::function<void(std::string message)>& send);

private:
    using Columns = std::array<std::uint32_t, 1 << (place_bits - block_bits)>;

    /// Fills `chosen_`, and counts them in each layer of blocks along x.
    Columns choose(const Frame& frame, const Encoding& encoding);
    /// Appends one precision's cells in the slice to the payload.
    Slice::Cells pack(const std::vector<Place>& places, std::uint32_t shift, const Slice& slice);
    void compress(std::string_view plain, ZSTD_EndDirective ending);

    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor_;
    std::array<std::vector<Place>, 2> chosen_;  ///< Coarse and fine.
    std::vector<std::uint64_t> codes_;
    std::vector<std::uint64_t> spare_;
    std::string heads_;
    std::string tails_;
    std::string payload_;
};

}  // namespace pointcl::offload
