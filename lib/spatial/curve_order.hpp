#pragma once

#include "runtime/runtime.hpp"

namespace pointcl {

/// A cell of the curve holds at most this many points, unless they all coincide.
inline constexpr std::size_t cell_points = 32;

struct CurveOrder {
    Buffer rows;  ///< The row of the point at each position. Invalid points come last.
    std::size_t valid = 0;
};

/// Orders float32 [count, 3] points along a Hilbert curve whose cells shrink wherever they are crowded.
CurveOrder curve_order(Runtime& runtime, const Buffer& points, std::size_t count);

}  // namespace pointcl
