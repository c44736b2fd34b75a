#include "reference/analysis_judge.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "reference/analysis.hpp"

namespace reference {
namespace {

template <class Check>
std::string first_fault(std::size_t rows, std::size_t stride, const Check& check) {
    for (std::size_t row = 0; row < rows; row += stride) {
        const std::string fault = check(row);
        if (!fault.empty()) return fmt::format("point {}: {}", row, fault);
    }
    return {};
}

/// `slack` is how far rounding can move a point. It moves each spread by as much, and turns the normal by
/// that over the gap between the two least spreads.
std::string plane_fault(const Cloud& near, double slack, const Point& normal, double curvature) {
    const auto [least, middle, most] = principal_axes(near);
    const double thickness = spread_along(near, least), width = spread_along(near, middle);
    const double sine = std::hypot(dot(normal, middle), dot(normal, most));
    if (sine * (width - thickness) > 2 * slack || spread_along(near, normal) > thickness + 2 * slack)
        return fmt::format("the normal is off by an angle of sine {}", sine);
    const double size = std::hypot(thickness, width, spread_along(near, most));
    if (std::abs(std::sqrt(curvature) * size - thickness) <= 2 * slack) return {};
    return fmt::format("the curvature is {}, not {}", curvature, std::pow(thickness / size, 2));
}

bool faces(const Point& normal, const Point& point, const std::optional<Point>& viewpoint,
           const Point& origin) {
    if (!viewpoint) return Point{normal[2], normal[1], normal[0]} > Point{};
    const Point sight{(*viewpoint)[0] - point[0], (*viewpoint)[1] - point[1], (*viewpoint)[2] - point[2]};
    return dot(normal, sight) >= -rounding(point, origin, distance(point, *viewpoint));
}

std::string mark_fault(std::uint8_t mark, bool may_be_outlier, bool must_be_outlier) {
    return mark == may_be_outlier || mark == must_be_outlier ? "" : fmt::format("it is marked {}", mark);
}

}  // namespace

std::string normals_fault(const Judge& judge, std::size_t k, const std::optional<Point>& viewpoint,
                          std::span<const float> directions, std::span<const float> curvatures) {
    const Cloud& points = judge.points;
    if (directions.size() != 3 * points.size() || curvatures.size() != points.size()) return "wrong size";
    std::size_t planes = 0;
    const std::string fault = first_fault(points.size(), judge.stride, [&](std::size_t row) -> std::string {
        const Point& point = points[row];
        const Point normal{directions[3 * row], directions[3 * row + 1], directions[3 * row + 2]};
        if (!is_valid(point)) {
            const bool is_blank = std::ranges::all_of(normal, [](double value) { return std::isnan(value); });
            return is_blank && std::isnan(curvatures[row]) ? "" : "it is invalid, and has a value";
        }
        if (!(std::abs(dot(normal, normal) - 1) < 2e-6)) return "the normal's length is not 1";
        if (!faces(normal, point, viewpoint, judge.origin)) return "the normal faces away";
        Cloud near{point};
        for (const std::size_t other : nearest_rows(points, row, k + 1)) near.push_back(points[other]);
        const double reach = distance(point, near.at(k)), slack = rounding(point, judge.origin, reach);
        if (near.size() > k + 1 && distance(point, near[k + 1]) - reach <= 2 * slack) return {};
        near.resize(k + 1);
        ++planes;
        return plane_fault(near, slack, normal, curvatures[row]);
    });
    return fault.empty() && planes == 0 ? "no point has certain neighbours" : fault;
}

std::string statistical_outliers_fault(const Judge& judge, std::size_t k, double multiplier,
                                       std::span<const std::uint8_t> marks) {
    if (marks.size() != judge.points.size()) return "wrong size";
    const std::vector<double> values = spacings(judge.points, k);
    std::vector<double> slacks(values.size());
    for (std::size_t row = 0; row < values.size(); ++row)
        slacks[row] = rounding(judge.points[row], judge.origin, values[row]);
    const double threshold = outlier_threshold(values, multiplier);
    const double threshold_slack = (2 + multiplier) * outlier_threshold(slacks, 1);
    return first_fault(values.size(), 1, [&](std::size_t row) {
        const double slack = 3 * slacks[row] + threshold_slack;
        return mark_fault(marks[row], values[row] > threshold - slack, values[row] > threshold + slack);
    });
}

std::string radius_outliers_fault(const Judge& judge, double radius, std::size_t min_neighbors,
                                  std::span<const std::uint8_t> marks) {
    if (marks.size() != judge.points.size()) return "wrong size";
    return first_fault(marks.size(), judge.stride, [&](std::size_t row) {
        const Point& point = judge.points[row];
        const auto is_sparse = [&](double reach) {
            return is_valid(point) && count_within(judge.points, point, reach, row) < min_neighbors;
        };
        return mark_fault(marks[row], is_sparse(radius),
                          is_sparse(radius + 3 * rounding(point, judge.origin, radius)));
    });
}

std::string nearest_distances_fault(const Judge& judge, std::span<const float> distances) {
    if (distances.size() != judge.queries->size()) return "wrong size";
    return first_fault(distances.size(), judge.stride, [&](std::size_t row) -> std::string {
        const Point& query = (*judge.queries)[row];
        if (!is_valid(query)) return std::isnan(distances[row]) ? "" : "it is invalid, and has a value";
        const double truth = nearest_distances(judge.points, query, 1).at(0);
        if (std::abs(distances[row] - truth) <= rounding(query, judge.origin, truth)) return {};
        return fmt::format("the distance is {}, not {}", distances[row], truth);
    });
}

}  // namespace reference
