#pragma once

#include <cmath>
#include <optional>

#include <pointcl/io.hpp>

namespace pointcl::io::las {

/// LAS stores a coordinate as a 32-bit count of steps of `scale` from `offset`.
struct Grid {
    Vector3 scale{};
    Vector3 offset{};

    /// Not yet rounded.
    [[nodiscard]] double steps(double coordinate, std::size_t axis) const {
        return (coordinate - offset[axis]) / scale[axis];
    }

    static bool can_store(double steps) { return steps > -0x1p31 - 0.5 && steps < 0x1p31 - 0.5; }

    [[nodiscard]] bool holds(const Box& box) const;

    /// Whether each position of the other grid is one of this, range aside.
    [[nodiscard]] bool includes(const Grid& other) const;
};

/// A grid for a file that starts with `first`, whose points lie in `box`. `only_batch` promises that no
/// other points follow.
Grid choose_grid(const Cloud& first, const Box& box, bool only_batch, const WriteOptions& options);

}  // namespace pointcl::io::las
