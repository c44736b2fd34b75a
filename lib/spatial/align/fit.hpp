#pragma once

#include <vector>

#include "spatial/align/levels.hpp"
#include "spatial/align/step.hpp"

namespace pointcl::icp {

/// A correction of the initial pose, with the last iteration that led to it.
struct Fit {
    Pose pose;
    std::vector<Pair> pairs;
    Step step;
    double tolerance = 0;  ///< Residuals beyond it hardly count.
    int iterations = 0;
    bool settled = false;
};

/// Iterates from coarse to fine, starting with pairs up to `max_distance` apart.
Fit find_fit(const std::vector<Level>& levels, double max_distance);

/// How much better the surfaces meet than a little way off, along the held motion where that is least. Near 1
/// if they meet by chance.
double sharpness(const Fit& fit, const Level& level);

/// The share of the places that face a motion which the fit leaves free, in the cloud where it is less, and
/// within `reach` of the other. Near 0 on an open field. If more, both have walls, and those have missed each
/// other.
double missed_share(const Fit& fit, const Level& level, double reach);

}  // namespace pointcl::icp
