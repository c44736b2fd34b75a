#pragma once

#include <stdexcept>
#include <string_view>

#include "offload/codec/decoder.hpp"
#include "offload/codec/region_mask.hpp"
#include "offload/detect/slab.hpp"

namespace pointcl::test {

inline void take_in(const offload::Slice& slice) {
    using namespace offload;
    static Decoder decoder;
    const std::vector<Place>& places = decoder.decode(slice);
    const Slab slab = make_slab(places, slice.end);
    if (slab.places.size() != slice.coarse.count + slice.fine.count)
        throw std::logic_error("cells were lost or made up");
    nn::SiteKey last = -1;
    for (const nn::SiteKey key : slab.voxels) {
        const auto [x, y, z] = nn::site_of(key);
        if (key <= std::exchange(last, key) || x < slice.begin || x >= slice.end ||
            std::max(y, z) >= grid_voxels)
            throw std::logic_error("a voxel is out of order, or outside its slice");
    }
}

/// Whether either end takes the message. Throws std::logic_error if what it makes of it breaks the rules.
inline bool is_understood(std::string_view message) {
    using namespace offload;
    try {
        const Request request = parse_request(message);
        if (const auto* slice = std::get_if<Slice>(&request)) take_in(*slice);
        return true;
    } catch (const Error&) {  // Ignored: it may be for a client
    }
    try {
        const Reply reply = parse_reply(message);
        if (const auto* result = std::get_if<Result>(&reply))
            RegionMask({.voxel_size = 0.2}, result->findings.regions);
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace pointcl::test
