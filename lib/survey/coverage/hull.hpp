#pragma once

#include <span>

#include "survey/coverage/tally_archive.hpp"
#include "survey/regions/regions.hpp"

namespace pointcl::survey {

/// The convex hull of a stream of positions.
class Hull {
public:
    void add(std::span<const Vector2> positions);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    /// Anticlockwise; fewer than three if it has no area.
    [[nodiscard]] Ring corners() const;

    /// A hull runs through the outermost points, so it lacks their share of the ground. This factor restores
    /// it: exactly for a lattice (Pick's theorem), and on average for random points (Efron's identity).
    [[nodiscard]] double area_factor(std::uint64_t points) const;

private:
    std::vector<Vector2> rim_;  ///< The corners and what lies on the edges, sorted.
};

}  // namespace pointcl::survey
