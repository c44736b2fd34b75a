#pragma once

#include <vector>

#include <pointcl/align.hpp>

#include "spatial/align/pairs.hpp"

namespace pointcl::icp {

/// Coordinates beyond this are marks for "no data".
inline constexpr double farthest = 1e12;

/// Both clouds at one voxel size. The source has its initial pose.
struct Level {
    Surface source;
    Surface target;
    double voxel = 0;
    double reach = 0;  ///< Within which a place that lies on the target finds one of its places.
};

/// From fine to coarse, while enough places are left. Empty if even the finest has too few.
std::vector<Level> make_levels(const Context& context, const PointView& source, const PointView& target,
                               const AlignOptions& options);

}  // namespace pointcl::icp
