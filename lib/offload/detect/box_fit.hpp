#pragma once

#include <cstdint>
#include <span>

#include <pointcl/detection.hpp>

#include "offload/detect/slab.hpp"

namespace pointcl::offload {

/// The upright box around the points of some voxels, at least a voxel thick, without a name or a score.
Detection fit_box(const Grid& grid, const Slab& slab, std::span<const std::uint32_t> voxels);

}  // namespace pointcl::offload
