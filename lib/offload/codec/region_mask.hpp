#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "offload/frame.hpp"

namespace pointcl::offload {

/// The blocks of a grid that regions touch, and one more all round. A column of blocks is filled from its
/// lowest region to its highest.
class RegionMask {
public:
    RegionMask(const Grid& grid, std::span<const Box> regions);

    [[nodiscard]] bool holds(const Place& place) const {
        const auto x = static_cast<std::uint32_t>((place[0] >> block_bits) - corner_[0]);
        const auto y = static_cast<std::uint32_t>((place[1] >> block_bits) - corner_[1]);
        if (x >= size_[0] || y >= size_[1]) return false;
        const Column column = columns_[x * size_[1] + y];
        const std::int32_t z = place[2] >> block_bits;
        return z >= column.low && z <= column.high;
    }

    [[nodiscard]] bool holds_position(const Vector3& position) const;

private:
    struct Column {
        std::int16_t low = INT16_MAX;
        std::int16_t high = -1;
    };

    Grid grid_;
    std::array<std::int32_t, 2> corner_{};
    std::array<std::uint32_t, 2> size_{};
    std::vector<Column> columns_;
};

}  // namespace pointcl::offload
