#pragma once

#include <vector>

#include "spatial/align/pairs.hpp"

namespace pointcl::icp {

/// A small rigid motion about a centre.
struct Motion {
    Vector3 centre{};
    Vector3 turn{};  ///< The axis times the angle.
    Vector3 shift{};

    [[nodiscard]] Pose times(double factor) const;
    /// How it starts to move a place.
    [[nodiscard]] Vector3 velocity(const Vector3& place) const;
};

struct Step {
    Motion motion;
    double size = 0;  ///< How far it moves the pairs, as an RMS.
    /// Those of the six principal motions that the surfaces resist, each of size 1. The step has no part of
    /// the others.
    std::vector<Motion> held;
    std::vector<Motion> free;  ///< The others.
};

/// The Gauss-Newton step that closes the pairs along their normals.
Step solve_step(const std::vector<Pair>& pairs, double tolerance);

/// A correction less its parts along some principal motions, as measured at the pairs that it has moved.
Pose without_motions(Pose correction, const std::vector<Motion>& motions, const std::vector<Pair>& pairs);

}  // namespace pointcl::icp
