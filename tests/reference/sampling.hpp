#pragma once

#include "reference/neighbors.hpp"

/// Sampling and searches of one cloud, as point networks define them. Results are rows of that cloud.
namespace reference {

using Rows = std::vector<std::int32_t>;

/// Starts at the first valid point from `first` on. A tie goes to the lowest row, and -1 pads the end.
Rows farthest_points(const Cloud& points, std::size_t count, std::size_t first = 0);

/// The first k rows within the radius, padded with the first of them; or all -1.
Rows ball(const Cloud& points, const Point& centre, double radius, std::size_t k);

/// The k nearest rows, the lower of two equally near ones first, padded with -1.
Rows nearest_rows(const Cloud& points, const Point& query, std::size_t k);

}  // namespace reference
