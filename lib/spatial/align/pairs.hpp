#pragma once

#include <vector>

#include <pointcl/index.hpp>
#include <pointcl/pose.hpp>

#include "spatial/align/sample.hpp"

namespace pointcl::icp {

inline constexpr int plane_neighbors = 12;
inline constexpr double flat_curvature = 0.02;  ///< Where the trust in a pair is halved.

/// Places, each with the plane through its neighbours. There must be more than `plane_neighbors`.
struct Surface {
    Surface(const Context& context, Places given);

    /// The usual distance between neighbouring places.
    [[nodiscard]] double spacing() const;

    Places places;
    Index index;
    std::vector<float> normals;
    std::vector<float> curvatures;
};

/// A place of the source and the nearest of the target, in the target's coordinates.
struct Pair {
    std::size_t sample = 0;  ///< Which place of the source.
    Vector3 place{};
    Vector3 gap{};  ///< From there to the target's place.
    Vector3 source_normal{};
    Vector3 target_normal{};  ///< On the same side.
    double trust = 0;         ///< Up to 1 where both are flat; 0 where their planes differ.

    /// The mean of both normals, across which two places of one curved surface have no gap.
    [[nodiscard]] Vector3 normal() const;
    [[nodiscard]] double residual() const;
    /// Its trust, less for a residual near `tolerance` and next to none far beyond.
    [[nodiscard]] double weight(double tolerance) const;
};

/// The pairs that lie within `reach` of each other when the source is moved.
std::vector<Pair> find_pairs(const Surface& source, const Pose& pose, const Surface& target, double reach);

}  // namespace pointcl::icp
