#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "nn/sliced/site.hpp"

namespace pointcl::offload {

/// Joins ascending voxels that are at most `reach` apart seen from above, and `rise` in height. Each cluster
/// lists its voxels' places in `voxels`.
std::vector<std::vector<std::uint32_t>> find_clusters(std::span<const nn::SiteKey> voxels, double reach,
                                                      int rise);

}  // namespace pointcl::offload
