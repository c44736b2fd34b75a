#pragma once

#include <array>

#include <pointcl/voxels.hpp>

#include "nn/lattice/site_table.hpp"

/// What all voxelisers share.
namespace pointcl::nn {

/// From space to a lattice, where site c covers [c, c + 1). A position there has the last three slots of a
/// site, so in two dimensions its first is the middle of the only layer.
struct LatticeMap {
    /// Throws unless the placement is sound.
    explicit LatticeMap(const Placement& placement);

    SiteGrid grid;
    Vector3 origin;
    std::array<Vector3, 3> slopes{};  ///< Of each slot, along x, y and z.

    [[nodiscard]] Vector3 operator()(const Vector3& point) const;
};

/// Throws: something lies beyond the coordinates of an unbounded grid.
[[noreturn]] void refuse_out_of_range(std::string_view what);

/// The one feature 1 for each site. Call it inside a stage.
Array ones_for(const Sites& sites);

}  // namespace pointcl::nn
