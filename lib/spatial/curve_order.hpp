#pragma once

#include "runtime/runtime.hpp"
#include "spatial/bounds.hpp"

namespace pointcl {

/// A cell of the curve holds at most this many points, unless they all coincide.
inline constexpr std::size_t cell_points = 32;

enum class Curve { hilbert, morton, shifted_morton };

/// How far a curve's grid is moved along each axis, as a share of its side. A twelfth is 0.00010101... in
/// binary, so from the second halving down each seam lies a third of a cell from the nearest plain one.
constexpr float grid_shift(Curve curve) {
    return curve == Curve::shifted_morton ? 1.0F / 12 : 0;
}

struct CurveOrder {
    Buffer rows;  ///< The row of the point at each position. Invalid points come last.
    std::size_t valid = 0;
};

/// Orders some rows of float32 [N, 3] points along a curve whose cells shrink wherever they are crowded.
CurveOrder curve_order(Runtime& runtime, const Buffer& points, Range rows, Curve curve = Curve::hilbert);

}  // namespace pointcl
