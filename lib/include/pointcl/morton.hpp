#pragma once

#include <optional>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>
#include <pointcl/points.hpp>

namespace pointcl {

struct MortonOptions {
    int bits = 64;                    ///< 32 (10 bits an axis) or 64 (21 bits an axis).
    std::optional<Vector3> corner;    ///< Where cell (0, 0, 0) starts; by default the points' least corner.
    std::optional<double> cell_size;  ///< By default the grid just covers the points.
};

/// uint32 or uint64 [N]: the bits of each point's cell, interleaved with x lowest. A point off the grid gets
/// the nearest cell. An invalid one gets all ones, which sorts last.
POINTCL_API Array morton_codes(const Points& points, const MortonOptions& options = {});

}  // namespace pointcl
