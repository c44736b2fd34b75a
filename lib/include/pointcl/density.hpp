#pragma once

#include <optional>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/index.hpp>

namespace pointcl {

/// With r the distance to the k-th neighbour. A division by zero gives infinity.
enum class DensityMeasure {
    inverse_sum,  ///< 1 / (sum of the distances to the k nearest neighbours)
    spacing,      ///< the mean of those distances
    surface,      ///< k / (pi r^2)
    volume,       ///< k / (4/3 pi r^3)
};

struct DensityOptions {
    int k = 10;
    std::optional<DensityMeasure> measure;  ///< By default `inverse_sum`, or `surface` with a radius.
    SearchMethod method = SearchMethod::automatic;
    /// In place of k, for `surface` and `volume`: r is this, and the count in the ball, its centre included,
    /// is divided.
    std::optional<double> radius;
    /// Counts coincident points once. Each of them gets the same value.
    bool distinct = false;
};

/// float32 [N] in the caller's order; NaN for invalid points. A cloud that is not empty needs more than k
/// valid points.
POINTCL_API Array density(const Index& index, const DensityOptions& options = {});

}  // namespace pointcl
