#pragma once

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/index.hpp>

// Both give uint8 [N] in the caller's order: 1 for an outlier, else 0. An invalid point gets 0, and counts
// for nothing.
namespace pointcl {

struct StatisticalOutlierOptions {
    int k = 8;              ///< From 1 to max_k.
    double multiplier = 2;  ///< 0 or more.
};

/// A point's spacing is its mean distance to the k nearest others. It is an outlier if that exceeds the mean
/// of all spacings by more than `multiplier` sample standard deviations, and by more than rounding: a cloud
/// of equal spacings has none. A cloud that is not empty needs more than k valid points.
POINTCL_API Array statistical_outliers(const Index& index, const StatisticalOutlierOptions& options = {});

struct RadiusOutlierOptions {
    double radius = 1;  ///< Inclusive.
    int min_neighbors = 2;
};

/// An outlier has fewer than `min_neighbors` other points within the radius.
POINTCL_API Array radius_outliers(const Index& index, const RadiusOutlierOptions& options = {});

}  // namespace pointcl
