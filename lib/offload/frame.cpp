#include "offload/frame.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "core/vectors.hpp"

namespace pointcl::offload {
namespace {

std::optional<Vector3> median_of(const PointView& points) {
    constexpr std::size_t samples = 500;
    std::vector<Vector3> sample;
    // A scanner may write NaN or zeros for each missed pulse, so each stretch gives its first real point.
    const std::size_t stretch = points.size() / samples + 1;
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (!vectors::is_finite(points[row]) || points[row] == Vector3{}) continue;
        sample.push_back(points[row]);
        row += stretch - 1;
    }
    if (sample.empty()) return {};
    Vector3 median{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto half = sample.begin() + std::ssize(sample) / 2;
        std::ranges::nth_element(sample, half, {}, [axis](const Vector3& point) { return point[axis]; });
        median[axis] = (*half)[axis];
    }
    return median;
}

}  // namespace

Vector3 Grid::position(const Vector3& place) const {
    Vector3 found{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        found[axis] = static_cast<double>(corner[axis]) * voxel_size + place[axis] * step();
    return found;
}

Vector3 Grid::place(const Vector3& position) const {
    Vector3 found{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        found[axis] = (position[axis] - static_cast<double>(corner[axis]) * voxel_size) / step();
    return found;
}

void require_frame_size(const PointView& points) {
    if (points.size() > max_frame_points)
        fail(ErrorCode::unsupported, "a frame has {} points, and the limit is {}", points.size(),
             max_frame_points);
}

void Frame::assign(const PointView& points, double voxel_size) {
    require_frame_size(points);
    grid.voxel_size = voxel_size;
    middle = median_of(points).value_or(middle);
    constexpr double steps = 1 << voxel_bits;
    Vector3 start{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double farthest = max_corner / 2.0 * voxel_size;
        middle[axis] = std::clamp(middle[axis], -farthest, farthest);
        const double corner =
            std::round(middle[axis] / voxel_size / corner_pitch) * corner_pitch - grid_voxels / 2.0;
        grid.corner[axis] = static_cast<std::int64_t>(corner);
        start[axis] = corner * steps;
    }

    const double scale = steps / voxel_size;
    constexpr double end = 1 << place_bits;
    places.resize(points.size());
    too_far = 0;
    std::size_t count = 0;
    const PointView view = points;  // a copy, which the stores below cannot alias
    for (std::size_t row = 0; row < view.size(); ++row) {
        const Vector3 point = view[row];
        const double x = point[0] * scale - start[0], y = point[1] * scale - start[1],
                     z = point[2] * scale - start[2];
        if (x >= 0 && x < end && y >= 0 && y < end && z >= 0 && z < end) {
            places[count++] = {static_cast<std::int32_t>(x), static_cast<std::int32_t>(y),
                               static_cast<std::int32_t>(z)};
        } else if (vectors::is_finite(point)) {
            ++too_far;
        }
    }
    places.resize(count);
}

}  // namespace pointcl::offload
