#pragma once

#include <pointcl/sdf.hpp>

#include "spatial/index.hpp"

namespace pointcl::sdf {

/// Where distances are wanted, as a block of indices whose last axis runs fastest. Points are one line of it.
struct Samples {
    Shape shape;  ///< Of the results.
    std::array<std::size_t, 3> size{1, 1, 1};
    /// A sample lies at `corner`, plus these times its indices or its point's offsets.
    std::array<Vector3, 3> steps{};
    Vector3 corner{};
    std::optional<Leaves> points;

    [[nodiscard]] std::size_t count() const { return size[0] * size[1] * size[2]; }
};

/// Throws for a grid that makes no sense.
Samples samples_of(const Grid& grid);

/// Sorts the points, so that those of a packet lie together. Call it inside a stage.
Samples samples_of(const Points& points);

}  // namespace pointcl::sdf
