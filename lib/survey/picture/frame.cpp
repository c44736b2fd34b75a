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
Rectangle bulk_of(const PointView& points, std::array<std::size_t, 2> axes) {
    Rectangle fence{{-farthest, -farthest}, {farthest, farthest}};
    std::vector<Plan> sample;
    visit_some_rows(points.size(), 20'000, [&](std::size_t row) {
        const Vector3 point = points[row];
        const Plan place{point[axes[0]], point[axes[1]]};
        if (vectors::is_finite(point) && fence.holds(place)) sample.push_back(place);
    });
    // First what is very far, even a pile such as missing returns stored as zeros; then the few that are
    // merely far. The thin outskirts of a scan pass both.
    tighten(fence, sample, std::max<std::size_t>(1, sample.size() / 5), 200);
    tighten(fence, sample, sample.size() / 200, 1.25);

    Rectangle bulk{fence.max, fence.min};
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Vector3 point = points[row];
        const Plan place{point[axes[0]], point[axes[1]]};
        if (!vectors::is_finite(point) || !fence.holds(place)) continue;
        for (std::size_t axis = 0; axis < 2; ++axis) {
            bulk.min[axis] = std::min(bulk.min[axis], place[axis]);
            bulk.max[axis] = std::max(bulk.max[axis], place[axis]);
        }
    }
    return bulk.min[0] <= bulk.max[0] ? bulk : Rectangle{};
}

/// The whole circle, and the elevations that hold points.
Frame fit_panorama(const PointView& points, const View& view, int size) {
    double low = 90;
    double high = -90;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const std::optional<Sight> sight = view.see(points[row]);
        if (!sight) continue;
        low = std::min(low, sight->place[1]);
        high = std::max(high, sight->place[1]);
    }
    constexpr double margin = 4;
    constexpr double least_span = 45;
    const double span = std::clamp(high - low + 2 * margin, least_span, 180.0);
    const double per_degree = size / 360.0;
    return {view,
            {0, std::clamp((low + high - span) / 2, -90.0, 90 - span)},
            {per_degree, per_degree},
            {size, static_cast<int>(std::ceil(span * per_degree))}};
}

}  // namespace

Frame fit_frame(const PointView& points, const View& view, int size) {
    if (view.is_panorama()) return fit_panorama(points, view, size);
    const Rectangle bulk = bulk_of(points.scaled(view.scale), view.axes());
    const Plan centre{(bulk.min[0] + bulk.max[0]) / 2, (bulk.min[1] + bulk.max[1]) / 2};
    // Any smaller, and doubles could not tell one pixel from the next.
    const double least_span =
        std::max({1e-10 * std::abs(centre[0]), 1e-10 * std::abs(centre[1]), 1 / farthest});
    const double span = std::max(bulk.longer_side() > 0 ? bulk.longer_side() : span_of_one_point, least_span);
    const double pixels_per_length = size * (1 - 2 * padding) / span;

    Frame frame{view};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double needed = (bulk.max[axis] - bulk.min[axis]) * pixels_per_length + 2 * padding * size;
        const int least = bulk.longer_side() > 0 ? size / 4 : size;
        frame.pixels[axis] = std::clamp(static_cast<int>(std::lround(needed)), least, size);
        const double scale = view.scale[view.axes()[axis]];
        frame.pixels_per_unit[axis] = pixels_per_length * scale;
        frame.min[axis] = (centre[axis] - frame.pixels[axis] / pixels_per_length / 2) / scale;
    }
    return frame;
}

}  // namespace pointcl::survey
