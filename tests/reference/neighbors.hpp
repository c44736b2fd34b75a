#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

/// Plain, slow answers in double precision. Nothing here shares code with the library.
namespace reference {

using Point = std::array<double, 3>;
using Cloud = std::vector<Point>;

inline constexpr std::size_t nobody = SIZE_MAX;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// From x0, y0, z0, x1, ...
Cloud to_cloud(std::span<const double> xyz);

bool is_valid(const Point& point);
double distance(const Point& a, const Point& b);

/// The k least distances from `query` to the points other than row `self`, ascending; fewer if there are
/// not so many.
std::vector<double> nearest_distances(const Cloud& points, const Point& query, std::size_t k,
                                      std::size_t self = nobody);

std::size_t count_within(const Cloud& points, const Point& query, double radius, std::size_t self = nobody);

enum class Measure { inverse_sum, spacing, surface, volume };

/// From a point's k nearest distances.
double density(std::span<const double> distances, Measure measure);

/// The valid points, each place once.
Cloud distinct(const Cloud& points);

std::uint64_t morton_code(std::uint32_t x, std::uint32_t y, std::uint32_t z);

}  // namespace reference
