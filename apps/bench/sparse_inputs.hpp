#pragma once

#include <cstdint>

#include "bench.hpp"

namespace bench {

/// One cloud of a sparse network, on the host.
struct VoxelCloud {
    std::vector<std::int32_t> sites;  ///< [N, 3], from 0 up.
    std::vector<float> features;      ///< [N, C]

    [[nodiscard]] std::size_t size() const { return sites.size() / 3; }
    /// Of the smallest grid that holds it.
    [[nodiscard]] pointcl::PerAxis extent() const;
    [[nodiscard]] pointcl::Sites upload(const pointcl::Context& context,
                                        const pointcl::PerAxis& size = {}) const;
};

/// From -1 to 1, and the same on every run.
std::vector<float> random_values(std::size_t count);

/// The KITTI frame of the sample data in voxels of 5 cm, or else a simulated street. Its features are random.
VoxelCloud street_voxels(const Bench& bench, std::size_t channels);

/// The generated tree that comes with Smart-Tree's weights in that folder.
VoxelCloud tree_voxels(const std::filesystem::path& folder);

}  // namespace bench
