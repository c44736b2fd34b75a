#pragma once

#include "reference/neighbors.hpp"

/// Normals, outliers and thinning, plainly and in double precision.
namespace reference {

double dot(const Point& a, const Point& b);

/// The rows of the k valid points nearest to that of row `self`, nearest first.
std::vector<std::size_t> nearest_rows(const Cloud& points, std::size_t self, std::size_t k);

/// The standard deviation of the points along a unit direction.
double spread_along(const Cloud& points, const Point& direction);

/// The eigenvectors of the points' covariance, in ascending order of spread: the first is the normal.
std::array<Point, 3> principal_axes(const Cloud& points);

/// Each point's mean distance to its k nearest others; NaN if it is invalid.
std::vector<double> spacings(const Cloud& points, std::size_t k);

/// The mean plus `multiplier` sample standard deviations, of the values that are not NaN.
double outlier_threshold(std::span<const double> values, double multiplier);

/// The ascending rows of the points nearest their voxels' centres.
std::vector<std::int32_t> voxel_thin(const Cloud& points, double size);

}  // namespace reference
