#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include <pointcl/context.hpp>
#include <pointcl/export.hpp>
#include <pointcl/point_view.hpp>
#include <pointcl/pose.hpp>

namespace pointcl {

struct AlignOptions {
    Pose initial;                 ///< Where the source is thought to lie.
    double max_distance = 3;      ///< How far that may leave a point from its true place.
    std::size_t samples = 50000;  ///< About how many evenly spread places of the source are used; from 100.
};

struct Alignment {
    Pose pose;  ///< From the source's coordinates to the target's. After a failure, the initial pose.
    bool converged = false;
    std::string failure;  ///< Why it did not converge, for people.
    /// The RMS distance from the samples that match the target's surface to that surface, under the initial
    /// pose and under `pose`. NaN if none matches.
    double rms_before = std::numeric_limits<double>::quiet_NaN();
    double rms_after = std::numeric_limits<double>::quiet_NaN();
    double overlap = 0;  ///< The share of the samples that lie on the target, from 0 to 1.
    int iterations = 0;
    /// How many of the six ways to move the overlap leaves open: 3 on a plane, 1 in a corridor. Along these
    /// the initial pose stands.
    int free_directions = 0;
};

/// Refines the pose of `source` on `target` by point-to-plane ICP. Both have one unit on all axes. Only the
/// part of the target around the source is indexed. Clouds that do not fit each other give a result that has
/// not converged, and no error. See docs/alignment.md.
POINTCL_API Alignment align(const Context& context, const PointView& source, const PointView& target,
                            const AlignOptions& options = {});

}  // namespace pointcl
