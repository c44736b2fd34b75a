#include "nn/lattice/grid.hpp"

#include <fmt/ranges.h>

#include "nn/sparse/rules.hpp"

namespace pointcl::nn {

bool SiteBox::is_empty() const {
    return !std::ranges::equal(low, high, std::less_equal{});
}

bool SiteBox::holds(const SiteBox& other) const {
    return std::ranges::equal(low, other.low, std::less_equal{}) &&
           std::ranges::equal(other.high, high, std::less_equal{});
}

void SiteBox::add(const SiteBox& other) {
    for (std::size_t slot = 0; slot < 4; ++slot) {
        low[slot] = std::min(low[slot], other.low[slot]);
        high[slot] = std::max(high[slot], other.high[slot]);
    }
}

void SiteBox::clip(const SiteBox& other) {
    for (std::size_t slot = 0; slot < 4; ++slot) {
        low[slot] = std::max(low[slot], other.low[slot]);
        high[slot] = std::min(high[slot], other.high[slot]);
    }
}

SiteBox box_of(const SiteGrid& grid) {
    const bool is_bounded = !grid.size.empty();
    SiteBox box{slots_of(PerAxis(grid.dimensions, is_bounded ? 0 : -max_coordinate), 0),
                slots_of(is_bounded ? grid.size : PerAxis(grid.dimensions, max_coordinate), 1)};
    for (std::int32_t& end : box.high) --end;
    return box;
}

PerAxis for_each_axis(const PerAxis& values, const SiteGrid& grid, int least, int most,
                      std::string_view what) {
    if (values.size() != 1 && values.size() != grid.dimensions) {
        fail(ErrorCode::invalid_argument, "{} needs one value, or one for each of {} axes, not {}", what,
             grid.dimensions, values);
    }
    const auto [smallest, largest] = std::ranges::minmax(values);
    if (smallest < least || largest > most) {
        fail(ErrorCode::invalid_argument, "{} must be from {} to {}, not {}", what, least, most,
             smallest < least ? smallest : largest);
    }
    if (grid.lattice == Lattice::tetrahedral && smallest != largest) {
        fail(ErrorCode::invalid_argument, "{} must be the same on all axes of a tetrahedral lattice, not {}",
             what, values);
    }
    return values.size() == 1 ? PerAxis(grid.dimensions, smallest) : values;
}

SiteGrid checked_grid(const SiteGrid& grid) {
    if (grid.dimensions < 2 || grid.dimensions > 4) {
        fail(ErrorCode::invalid_argument, "a grid has 2, 3 or 4 dimensions, not {}", grid.dimensions);
    }
    if (grid.size.empty()) return grid;
    return {grid.dimensions, grid.lattice,
            for_each_axis(grid.size, grid, 1, max_coordinate, "the grid's size")};
}

}  // namespace pointcl::nn
