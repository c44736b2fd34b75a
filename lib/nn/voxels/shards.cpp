#include "nn/voxels/shards.hpp"

#include <cmath>
#include <span>

#include "core/vectors.hpp"

namespace pointcl::nn {
namespace {

using namespace vectors;

/// In voxels, along each axis.
constexpr double max_shard_length = 16;

std::pair<double, double> range_of(std::span<const Vector3> points, std::size_t axis) {
    std::pair range{points[0][axis], points[0][axis]};
    for (const Vector3& point : points)
        range = {std::min(range.first, point[axis]), std::max(range.second, point[axis])};
    return range;
}

std::size_t longest_axis(std::span<const Vector3> points, double& length) {
    std::size_t longest = 0;
    length = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [least, most] = range_of(points, axis);
        if (most - least > length) longest = axis, length = most - least;
    }
    return longest;
}

/// The part of a convex polygon on one side of a plane, and on it. `side` is 1 or -1.
std::vector<Vector3> part_beyond(const std::vector<Vector3>& polygon, std::size_t axis, double plane,
                                 double side) {
    std::vector<Vector3> part;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vector3 &a = polygon[i], &b = polygon[(i + 1) % polygon.size()];
        const double from = side * (a[axis] - plane), to = side * (b[axis] - plane);
        if (from >= 0) part.push_back(a);
        if ((from < 0 && to > 0) || (from > 0 && to < 0)) {
            // From the nearer end, which keeps its precision, and the same for both directions of a line.
            const bool is_a_nearer = std::pair(std::abs(from), from) < std::pair(std::abs(to), to);
            const Vector3 &near = is_a_nearer ? a : b, &far = is_a_nearer ? b : a;
            part.push_back(near + (plane - near[axis]) / (far[axis] - near[axis]) * (far - near));
            part.back()[axis] = plane;
        }
    }
    part.erase(std::unique(part.begin(), part.end()), part.end());
    if (part.size() > 1 && part.front() == part.back()) part.pop_back();
    return part;
}

double sum_of_magnitudes(const Vector3& vector) {
    return std::abs(vector[0]) + std::abs(vector[1]) + std::abs(vector[2]);
}

double voxels_touched(std::span<const Vector3> polygon) {
    double voxels = polygon.empty() ? 0 : 1;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vector3 edge = polygon[(i + 1) % polygon.size()] - polygon[i];
        voxels += (sum_of_magnitudes(edge) + sum_of_magnitudes(cross(polygon[i] - polygon[0], edge))) / 2;
    }
    return voxels;
}

/// std::floor is a call on plain x86-64.
std::int32_t voxel_at(double position) {
    const auto truncated = static_cast<std::int32_t>(position);
    return truncated - (truncated > position);
}

}  // namespace

ShardCutter::ShardCutter(const SiteGrid& grid) : is_bounded_(!grid.size.empty()), limits_(box_of(grid)) {}

bool ShardCutter::holds(const Vector3& position) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (position[axis] < limits_.low[axis + 1] || position[axis] >= limits_.high[axis + 1] + 1)
            return false;
    }
    return true;
}

bool ShardCutter::allows(const Vector3& position) const {
    return is_bounded_ || holds(position);
}

ShardCutter::Polygon ShardCutter::clipped(const Corners& corners) const {
    Polygon polygon(corners.begin(), corners.end());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        polygon = part_beyond(polygon, axis, limits_.low[axis + 1], 1);
        polygon = part_beyond(polygon, axis, limits_.high[axis + 1] + 1, -1);
    }
    return polygon;
}

double ShardCutter::estimate(const Corners& corners) const {
    if (holds(corners[0]) && holds(corners[1]) && holds(corners[2])) return voxels_touched(corners);
    return voxels_touched(clipped(corners));
}

void ShardCutter::cut(const Corners& corners, std::size_t cloud) {
    Vector3 normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    if (const double size = sum_of_magnitudes(normal); size > 1e-300) normal = 1 / size * normal;
    double length = 0;
    longest_axis(corners, length);
    if (length <= max_shard_length && holds(corners[0])) return add(corners, normal, cloud);
    split(clipped(corners), normal, cloud);
}

void ShardCutter::split(const Polygon& polygon, const Vector3& normal, std::size_t cloud) {
    if (polygon.empty()) return;
    double length = 0;
    const std::size_t axis = longest_axis(polygon, length);
    if (length > max_shard_length) {
        // Through the middle of voxels: a cut along their faces would make a shard touch those beyond it.
        const double plane = voxel_at(range_of(polygon, axis).first + length / 2) + 0.5;
        for (const double side : {-1, 1}) split(part_beyond(polygon, axis, plane, side), normal, cloud);
    } else if (polygon.size() < 3) {
        add({polygon.front(), polygon.back(), polygon.back()}, normal, cloud);
    } else {
        for (std::size_t i = 2; i < polygon.size(); ++i)
            add({polygon[0], polygon[i - 1], polygon[i]}, normal, cloud);
    }
}

void ShardCutter::add(const Corners& corners, const Vector3& normal, std::size_t cloud) {
    Shard shard{.cloud = static_cast<std::uint32_t>(cloud)};
    SiteBox voxels{all_slots(0), all_slots(0)};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto [least, most] = range_of(corners, axis);
        const std::int32_t first = std::max(voxel_at(least), limits_.low[axis + 1]);
        const std::int32_t last = std::min(voxel_at(most), limits_.high[axis + 1]);
        if (last < first) return;
        for (std::size_t corner = 0; corner < 3; ++corner)
            shard.corners[corner][axis] = static_cast<float>(corners[corner][axis] - first - 0.5);
        shard.normal[axis] = static_cast<float>(normal[axis]);
        shard.first[axis] = voxels.low[axis + 1] = first;
        voxels.high[axis + 1] = last;
        shard.extent[axis] = static_cast<std::uint8_t>(last - first + 1);
    }
    shards_.push_back(shard);
    box_.add(voxels);
}

}  // namespace pointcl::nn
