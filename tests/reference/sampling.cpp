#include "reference/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace reference {

Rows farthest_points(const Cloud& points, std::size_t count, std::size_t first) {
    constexpr double out = -1;
    std::vector<double> gaps;
    for (const Point& point : points) gaps.push_back(is_valid(point) ? infinity : out);
    auto next = std::find(gaps.begin() + static_cast<std::ptrdiff_t>(std::min(first, gaps.size())),
                          gaps.end(), infinity);
    if (next == gaps.end()) next = std::ranges::max_element(gaps);
    Rows picked;
    while (picked.size() < count && next != gaps.end() && *next != out) {
        picked.push_back(static_cast<std::int32_t>(next - gaps.begin()));
        *next = out;
        for (std::size_t row = 0; row < points.size(); ++row)
            gaps[row] = std::fmin(gaps[row], distance(points[row], points[picked.back()]));
        next = std::ranges::max_element(gaps);
    }
    picked.resize(count, -1);
    return picked;
}

Rows ball(const Cloud& points, const Point& centre, double radius, std::size_t k) {
    Rows found;
    for (std::size_t row = 0; row < points.size() && found.size() < k; ++row) {
        const double length = distance(points[row], centre);
        if (std::isfinite(length) && length <= radius) found.push_back(static_cast<std::int32_t>(row));
    }
    const std::int32_t spare = found.empty() ? -1 : found.front();
    found.resize(k, spare);
    return found;
}

Rows nearest_rows(const Cloud& points, const Point& query, std::size_t k) {
    std::vector<std::pair<double, std::int32_t>> all;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const double length = distance(points[row], query);
        if (std::isfinite(length)) all.emplace_back(length, row);
    }
    const std::size_t kept = std::min(k, all.size());
    std::ranges::partial_sort(all, all.begin() + static_cast<std::ptrdiff_t>(kept));
    Rows found(k, -1);
    for (std::size_t i = 0; i < kept; ++i) found[i] = all[i].second;
    return found;
}

}  // namespace reference
