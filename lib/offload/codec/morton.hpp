#pragma once

#include <cstdint>

#include "offload/frame.hpp"

/// Morton codes of cells with up to 21 bits an axis, x lowest.
namespace pointcl::offload {

constexpr std::uint64_t spread_bits(std::uint64_t bits) {
    bits = (bits | bits << 32) & 0x001F00000000FFFF;
    bits = (bits | bits << 16) & 0x001F0000FF0000FF;
    bits = (bits | bits << 8) & 0x100F00F00F00F00F;
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3;
    return (bits | bits << 2) & 0x1249249249249249;
}

constexpr std::int32_t gather_bits(std::uint64_t bits) {
    bits &= 0x1249249249249249;
    bits = (bits | bits >> 2) & 0x10C30C30C30C30C3;
    bits = (bits | bits >> 4) & 0x100F00F00F00F00F;
    bits = (bits | bits >> 8) & 0x001F0000FF0000FF;
    bits = (bits | bits >> 16) & 0x001F00000000FFFF;
    return static_cast<std::int32_t>((bits | bits >> 32) & 0x1FFFFF);
}

constexpr std::uint64_t morton_code(const Place& place, std::uint32_t shift) {
    const auto spread = [&](std::size_t axis) {
        return spread_bits(static_cast<std::uint32_t>(place[axis]) >> shift);
    };
    return spread(0) | spread(1) << 1 | spread(2) << 2;
}

constexpr Place cell_centre(std::uint64_t code, std::uint32_t shift) {
    const auto centre = [&](int axis) { return gather_bits(code >> axis) << shift | 1 << (shift - 1); };
    return {centre(0), centre(1), centre(2)};
}

}  // namespace pointcl::offload
