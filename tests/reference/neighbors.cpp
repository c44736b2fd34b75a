#include "reference/neighbors.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>
#include <set>

namespace reference {
namespace {

double squared_distance(const Point& a, const Point& b) {
    const double x = a[0] - b[0], y = a[1] - b[1], z = a[2] - b[2];
    return x * x + y * y + z * z;
}

}  // namespace

Cloud to_cloud(std::span<const double> xyz) {
    Cloud points;
    for (std::size_t i = 0; i < xyz.size(); i += 3) points.push_back({xyz[i], xyz[i + 1], xyz[i + 2]});
    return points;
}

bool is_valid(const Point& point) {
    return std::isfinite(point[0]) && std::isfinite(point[1]) && std::isfinite(point[2]);
}

double distance(const Point& a, const Point& b) {
    return std::sqrt(squared_distance(a, b));
}

std::vector<double> nearest_distances(const Cloud& points, const Point& query, std::size_t k,
                                      std::size_t self) {
    std::vector<double> best(k, infinity);
    for (std::size_t row = 0; row < points.size(); ++row) {
        const double squared = squared_distance(points[row], query);
        if (!(squared < best.back()) || row == self) continue;
        best.pop_back();
        best.insert(std::upper_bound(best.begin(), best.end(), squared), squared);
    }
    std::erase(best, infinity);
    for (double& value : best) value = std::sqrt(value);
    return best;
}

std::size_t count_within(const Cloud& points, const Point& query, double radius, std::size_t self) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < points.size(); ++row) {
        const double length = distance(points[row], query);
        count += row != self && std::isfinite(length) && length <= radius;
    }
    return count;
}

double density(std::span<const double> distances, Measure measure) {
    const auto k = static_cast<double>(distances.size());
    const double sum = std::accumulate(distances.begin(), distances.end(), 0.0);
    const double r = distances.back();
    if (measure == Measure::inverse_sum) return 1 / sum;
    if (measure == Measure::spacing) return sum / k;
    return k / (std::numbers::pi * r * r * (measure == Measure::surface ? 1 : 4 * r / 3));
}

Cloud distinct(const Cloud& points) {
    std::set<Point> places;
    std::copy_if(points.begin(), points.end(), std::inserter(places, places.end()), is_valid);
    return {places.begin(), places.end()};
}

std::uint64_t morton_code(std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    std::uint64_t code = 0;
    for (int bit = 20; bit >= 0; --bit)
        code = 8 * code + 4 * (z >> bit & 1) + 2 * (y >> bit & 1) + (x >> bit & 1);
    return code;
}

}  // namespace reference
