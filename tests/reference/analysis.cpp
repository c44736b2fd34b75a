#include "reference/analysis.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

namespace reference {
namespace {

double mean_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double covariance(const Cloud& points, const Point& one, const Point& other) {
    std::vector<double> us, vs;
    for (const Point& point : points) {
        const Point offset{point[0] - points[0][0], point[1] - points[0][1], point[2] - points[0][2]};
        us.push_back(dot(offset, one));
        vs.push_back(dot(offset, other));
    }
    const double u = mean_of(us), v = mean_of(vs);
    for (std::size_t i = 0; i < us.size(); ++i) us[i] = (us[i] - u) * (vs[i] - v);
    return mean_of(us);
}

}  // namespace

double dot(const Point& a, const Point& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

std::vector<std::size_t> nearest_rows(const Cloud& points, std::size_t self, std::size_t k) {
    std::set<std::pair<double, std::size_t>> best;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const double length = distance(points[row], points[self]);
        if (row == self || !std::isfinite(length) || (best.size() == k && length >= best.rbegin()->first))
            continue;
        best.emplace(length, row);
        if (best.size() > k) best.erase(std::prev(best.end()));
    }
    std::vector<std::size_t> rows(best.size());
    std::ranges::transform(best, rows.begin(), [](const auto& entry) { return entry.second; });
    return rows;
}

double spread_along(const Cloud& points, const Point& direction) {
    return std::sqrt(covariance(points, direction, direction));
}

std::array<Point, 3> principal_axes(const Cloud& points) {
    std::array<Point, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    // Each turn solves the problem in the plane of two axes.
    for (std::size_t turn = 0; turn < 24; ++turn) {
        Point &a = axes[turn % 3], &b = axes[(turn + 1) % 3];
        const double tangent =
            2 * covariance(points, a, b) / (covariance(points, a, a) - covariance(points, b, b));
        const double angle = std::isnan(tangent) ? 0 : std::atan(tangent) / 2;
        for (std::size_t i = 0; i < 3; ++i) {
            const double u = a[i], v = b[i];
            a[i] = u * std::cos(angle) + v * std::sin(angle);
            b[i] = v * std::cos(angle) - u * std::sin(angle);
        }
    }
    std::ranges::sort(axes, {}, [&](const Point& axis) { return spread_along(points, axis); });
    return axes;
}

std::vector<double> spacings(const Cloud& points, std::size_t k) {
    std::vector<double> values(points.size(), std::nan(""));
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (is_valid(points[row])) values[row] = mean_of(nearest_distances(points, points[row], k, row));
    }
    return values;
}

double outlier_threshold(std::span<const double> values, double multiplier) {
    std::vector<double> known;
    std::ranges::copy_if(values, std::back_inserter(known), [](double value) { return !std::isnan(value); });
    const double mean = mean_of(known);
    double squares = 0;
    for (const double value : known) squares += (value - mean) * (value - mean);
    return mean + multiplier * std::sqrt(squares / static_cast<double>(known.size() - 1));
}

std::vector<std::int32_t> voxel_thin(const Cloud& points, double size) {
    std::map<Point, std::pair<double, std::int32_t>> best;
    for (std::int32_t row = 0; row < std::ssize(points); ++row) {
        if (!is_valid(points[row])) continue;
        Point centre = points[row], offset{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            centre[axis] = (std::floor(centre[axis] / size) + 0.5) * size;
            offset[axis] = points[row][axis] - centre[axis];
        }
        const std::pair entry{dot(offset, offset), row};
        auto& held = best.try_emplace(centre, entry).first->second;
        held = std::min(held, entry);
    }
    std::vector<std::int32_t> rows(best.size());
    std::ranges::transform(best, rows.begin(), [](const auto& voxel) { return voxel.second.second; });
    std::ranges::sort(rows);
    return rows;
}

}  // namespace reference
