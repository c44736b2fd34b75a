#include "survey/picture/frame.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "survey/picture/sample.hpp"

namespace pointcl::survey {
namespace {

using Plan = std::array<double, 2>;

constexpr double farthest = 1e100;  // keeps every sum and product below finite
constexpr double padding = 0.02;
constexpr double span_of_one_point = 10;

struct Rectangle {
    Plan min;
    Plan max;

    [[nodiscard]] bool holds(const Plan& point) const {
        return point[0] >= min[0] && point[0] <= max[0] && point[1] >= min[1] && point[1] <= max[1];
    }
    [[nodiscard]] double longer_side() const { return std::max(max[0] - min[0], max[1] - min[1]); }
};

/// Shrinks the fence to within `reach` times the size of the core, which lacks the `trimmed` outermost
/// points on each side. Removes the points beyond it.
void tighten(Rectangle& fence, std::vector<Plan>& points, std::size_t trimmed, double reach) {
    if (trimmed == 0 || points.size() < 2 * trimmed + 2) return;
    Rectangle core{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const auto ranked = [&](std::size_t rank) {
            std::ranges::nth_element(points, points.begin() + static_cast<std::ptrdiff_t>(rank), {},
                                     [axis](const Plan& point) { return point[axis]; });
            return points[rank][axis];
        };
        core.min[axis] = ranked(trimmed);
        core.max[axis] = ranked(points.size() - 1 - trimmed);
    }
    const double margin = reach * core.longer_side();
    if (margin == 0) return;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        fence.min[axis] = std::max(fence.min[axis], core.min[axis] - margin);
        fence.max[axis] = std::min(fence.max[axis], core.max[axis] + margin);
    }
    std::erase_if(points, [&](const Plan& point) { return !fence.holds(point); });
}

/// The box of the valid points that are not strays.
Rectangle bulk_of(const PointView& points) {
    Rectangle fence{{-farthest, -farthest}, {farthest, farthest}};
    std::vector<Plan> sample;
    visit_some_rows(points.size(), 20'000, [&](std::size_t row) {
        const Vector3 point = points[row];
        if (is_valid(point) && fence.holds({point[0], point[1]})) sample.push_back({point[0], point[1]});
    });
    // First what is very far, even a pile such as missing returns stored as zeros; then the few that are
    // merely far. The thin outskirts of a scan pass both.
    tighten(fence, sample, std::max<std::size_t>(1, sample.size() / 5), 200);
    tighten(fence, sample, sample.size() / 200, 1.25);

    Rectangle bulk{fence.max, fence.min};
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Vector3 point = points[row];
        if (!is_valid(point) || !fence.holds({point[0], point[1]})) continue;
        for (std::size_t axis = 0; axis < 2; ++axis) {
            bulk.min[axis] = std::min(bulk.min[axis], point[axis]);
            bulk.max[axis] = std::max(bulk.max[axis], point[axis]);
        }
    }
    return bulk.min[0] <= bulk.max[0] ? bulk : Rectangle{};
}

}  // namespace

Frame fit_frame(const PointView& points, const Vector3& scale, int size) {
    const Rectangle bulk = bulk_of(points.scaled(scale));
    const Plan centre{(bulk.min[0] + bulk.max[0]) / 2, (bulk.min[1] + bulk.max[1]) / 2};
    // Any smaller, and doubles could not tell one pixel from the next.
    const double least_span =
        std::max({1e-10 * std::abs(centre[0]), 1e-10 * std::abs(centre[1]), 1 / farthest});
    const double span = std::max(bulk.longer_side() > 0 ? bulk.longer_side() : span_of_one_point, least_span);
    const double pixels_per_length = size * (1 - 2 * padding) / span;

    Frame frame;
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double needed = (bulk.max[axis] - bulk.min[axis]) * pixels_per_length + 2 * padding * size;
        const int least = bulk.longer_side() > 0 ? size / 4 : size;
        frame.pixels[axis] = std::clamp(static_cast<int>(std::lround(needed)), least, size);
        frame.pixels_per_unit[axis] = pixels_per_length * scale[axis];
        frame.min[axis] = (centre[axis] - frame.pixels[axis] / pixels_per_length / 2) / scale[axis];
    }
    return frame;
}

}  // namespace pointcl::survey
