#include "offload/codec/region_mask.hpp"

#include <algorithm>
#include <cmath>

namespace pointcl::offload {
namespace {

constexpr std::int32_t last_block = (1 << (place_bits - block_bits)) - 1;

Place block_at(const Grid& grid, const Vector3& position, int growth) {
    const Vector3 place = grid.place(position);
    Place block{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double number = std::floor(place[axis] / (1 << block_bits)) + growth;
        block[axis] = static_cast<std::int32_t>(std::clamp<double>(number, 0, last_block));
    }
    return block;
}

}  // namespace

RegionMask::RegionMask(const Grid& grid, std::span<const Box> regions) : grid_(grid) {
    if (regions.empty()) return;
    std::vector<std::array<Place, 2>> ranges;
    for (const Box& region : regions)
        ranges.push_back({block_at(grid, region.min, -1), block_at(grid, region.max, 1)});
    for (std::size_t axis = 0; axis < 2; ++axis) {
        std::int32_t least = last_block, most = 0;
        for (const auto& [low, high] : ranges) {
            least = std::min(least, low[axis]);
            most = std::max(most, high[axis]);
        }
        corner_[axis] = least;
        size_[axis] = static_cast<std::uint32_t>(most - least + 1);
    }
    columns_.resize(std::size_t{size_[0]} * size_[1]);
    for (const auto& [low, high] : ranges) {
        for (std::int32_t x = low[0]; x <= high[0]; ++x) {
            for (std::int32_t y = low[1]; y <= high[1]; ++y) {
                Column& column = columns_[static_cast<std::size_t>(x - corner_[0]) * size_[1] +
                                          static_cast<std::size_t>(y - corner_[1])];
                column.low = std::min(column.low, static_cast<std::int16_t>(low[2]));
                column.high = std::max(column.high, static_cast<std::int16_t>(high[2]));
            }
        }
    }
}

bool RegionMask::holds_position(const Vector3& position) const {
    const auto [x, y, z] = block_at(grid_, position, 0);
    return holds({x << block_bits, y << block_bits, z << block_bits});
}

}  // namespace pointcl::offload
