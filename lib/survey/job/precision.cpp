#include "survey/job/precision.hpp"

#include "core/boxes.hpp"
#include "survey/picture/sample.hpp"

namespace pointcl::survey {
namespace {

/// Within this distance of the origin, rounding is at most 4 micrometres.
constexpr double always_near = 128;
/// Within this many times its reach, a point is rounded by at most 0.05 % of the reach.
constexpr double reaches_from_origin = 8192;
/// Neighbours at distance 0 are true copies, unless rounding this far out has merged them.
constexpr double merging_distance = 1e5;
/// The distance to another cloud says nothing of the spacing, and may be 0. This far out, rounding is at most
/// 0.07 mm.
constexpr double near_for_queries = 2048;

double farthest_origin(const Operation& operation, double reach) {
    if (!operation.is_self()) return std::max(near_for_queries, reaches_from_origin * reach);
    return reach > 0 ? std::max(always_near, reaches_from_origin * reach) : merging_distance;
}

}  // namespace

bool may_be_too_wide(const Box& box) {
    return side(box, longest_axis(box)) > always_near;
}

bool is_too_wide(const Operation& operation, const PointView& points, std::span<const float> reach,
                 const Vector3& origin) {
    constexpr std::size_t smallest_tile = 200, samples = 2000, tolerated_one_in = 100;
    if (operation.scope == Scope::voxel || points.size() < smallest_tile) return false;
    std::size_t seen = 0, blurred = 0;
    visit_some_rows(points.size(), samples, [&](std::size_t row) {
        const Vector3 point = points[row];
        const double own = operation.scope == Scope::ball ? operation.length : reach[row];
        if (!vectors::is_finite(point) || !std::isfinite(own)) return;
        double distance = 0;
        for (std::size_t axis = 0; axis < 3; ++axis)
            distance = std::max(distance, std::abs(point[axis] - origin[axis]));
        ++seen;
        blurred += distance > farthest_origin(operation, own);
    });
    return blurred * tolerated_one_in > seen;
}

}  // namespace pointcl::survey
