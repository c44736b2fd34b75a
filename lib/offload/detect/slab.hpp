#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/sliced/site.hpp"
#include "offload/frame.hpp"

namespace pointcl::offload {

/// The points of one or more slices, by voxel.
struct Slab {
    std::vector<nn::SiteKey> voxels;       ///< They ascend.
    std::vector<std::uint32_t> starts{0};  ///< Of each voxel's places, and the end of the last.
    std::vector<Place> places;
    std::int32_t end = 0;  ///< Along x, in voxels.

    [[nodiscard]] std::span<const Place> places_in(std::size_t voxel) const {
        return std::span(places).subspan(starts[voxel], starts[voxel + 1] - starts[voxel]);
    }

    void append(const Slab& next);
    void clear();
};

/// Throws if they fill more than `most_voxels`, which is what is left of max_frame_voxels.
Slab make_slab(std::span<const Place> places, std::int32_t end, std::size_t most_voxels = max_frame_voxels);

}  // namespace pointcl::offload
