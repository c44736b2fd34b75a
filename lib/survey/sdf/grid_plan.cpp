#include "survey/sdf/grid_plan.hpp"

#include <numeric>

#include "core/boxes.hpp"
#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

constexpr double margin_share = 0.1;

void check_bounds(const Box& bounds, const GridShape& shape) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double width = side(bounds, axis);
        if (std::isfinite(width) && (width > 0 || (width == 0 && shape[axis] == 1))) continue;
        fail(
            ErrorCode::invalid_argument,
            "the bounds of {} are {} and {}, but must be finite and ascend; their order is x0 y0 z0 x1 y1 z1",
            "xyz"[axis], bounds.min[axis], bounds.max[axis]);
    }
}

void check_slice(const Slice& slice, const GridShape& shape) {
    if (slice.axis > 2 || !std::isfinite(slice.position.value_or(0)))
        fail(ErrorCode::invalid_argument, "a slice must cut x, y or z at a finite position");
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (axis == slice.axis || shape[axis] > 1) continue;
        fail(ErrorCode::invalid_argument,
             "a slice across {} has no area, since the grid has one sample in {}", "xyz"[slice.axis],
             "xyz"[axis]);
    }
}

}  // namespace

void check_grid(const GridShape& shape, const SdfJobOptions& options, bool has_picture) {
    if (std::ranges::min(shape) == 0) fail(ErrorCode::invalid_argument, "a grid needs a sample on each axis");
    if (options.bounds) check_bounds(*options.bounds, shape);
    if (options.slice && !has_picture) fail(ErrorCode::invalid_argument, "a slice needs a .png output");
    if (has_picture) check_slice(slice_of(shape, options), shape);
}

Grid plan_grid(const GridShape& shape, const std::optional<Box>& bounds, const Box& meshes,
               const Vector3& scale) {
    const double longest = side(meshes, longest_axis(meshes));
    const Box around = padded(meshes, longest > 0 ? margin_share * longest : 1);
    Box box = bounds.value_or(scaled(around, {1 / scale[0], 1 / scale[1], 1 / scale[2]}));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (shape[axis] > 1) continue;
        if (!bounds) box.min[axis] = std::midpoint(box.min[axis], box.max[axis]);
        box.max[axis] = box.min[axis];
    }
    return {box, shape};
}

Vector3 steps_of(const Grid& grid) {
    Vector3 steps{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (grid.shape[axis] > 1)
            steps[axis] = side(grid.bounds, axis) / static_cast<double>(grid.shape[axis] - 1);
    }
    return steps;
}

Slice slice_of(const GridShape& shape, const SdfJobOptions& options) {
    return options.slice.value_or(Slice{shape[0] == 1 ? 0U : shape[1] == 1 ? 1U : 2U});
}

}  // namespace pointcl::survey
