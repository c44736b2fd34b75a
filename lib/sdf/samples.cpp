#include "sdf/samples.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"

namespace pointcl::sdf {

Samples samples_of(const Grid& grid) {
    const auto& [low, high] = grid.bounds;
    double count = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!(low[axis] <= high[axis] && low[axis] > -1e30 && high[axis] < 1e30))
            fail(ErrorCode::invalid_argument,
                 "a grid's bounds must ascend and lie within 1e30 of zero, not go from {} to {}", low, high);
        count *= static_cast<double>(grid.shape[axis]);
    }
    constexpr std::size_t longest_axis = 1 << 24;  // floats count that far
    if (std::ranges::max(grid.shape) > longest_axis || count > 0x1p40) {
        fail(ErrorCode::unsupported, "a grid of {} is past the limit of {} samples an axis, or 2^40 in all",
             grid.shape, longest_axis);
    }

    // An axis of one sample can stand anywhere without moving a result. Tiles need the last one to be long,
    // and pieces the first.
    std::array<std::size_t, 3> axes{0, 1, 2};
    if (grid.shape[axes[2]] == 1) std::swap(axes[2], axes[grid.shape[1] > 1 ? 1 : 0]);
    if (grid.shape[axes[0]] == 1) std::swap(axes[0], axes[1]);
    Samples samples{.shape = {grid.shape.begin(), grid.shape.end()}, .corner = low};
    for (std::size_t i = 0; const std::size_t axis : axes) {
        samples.size[i] = grid.shape[axis];
        if (samples.size[i] > 1)
            samples.steps[i][axis] = (high[axis] - low[axis]) / static_cast<double>(samples.size[i] - 1);
        ++i;
    }
    return samples;
}

Samples samples_of(const Points& points) {
    return {{points.size()},
            {1, 1, points.size()},
            Pose().rotation,
            points.origin(),
            sort_into_leaves(points, points.origin())};
}

}  // namespace pointcl::sdf
