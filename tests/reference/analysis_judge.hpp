#pragma once

#include <optional>

#include "reference/judge.hpp"

/// More verdicts in the manner of Judge: the first fault, or "" for none.
namespace reference {

/// Where rounding could choose other neighbours, it checks a normal's length and side alone.
std::string normals_fault(const Judge& judge, std::size_t k, const std::optional<Point>& viewpoint,
                          std::span<const float> directions, std::span<const float> curvatures);

/// Looks at every point, whatever the stride.
std::string statistical_outliers_fault(const Judge& judge, std::size_t k, double multiplier,
                                       std::span<const std::uint8_t> marks);

std::string radius_outliers_fault(const Judge& judge, double radius, std::size_t min_neighbors,
                                  std::span<const std::uint8_t> marks);

/// The judge must have queries.
std::string nearest_distances_fault(const Judge& judge, std::span<const float> distances);

}  // namespace reference
