#pragma once

#include <span>

#include "reference/meshes.hpp"

namespace bench {

/// Unsigned distances by Embree's point query on all cores, its build included. With `is_warm`, each query
/// starts from the radius that the one before it implies, which pays where they are neighbours.
void embree_distances(const reference::Mesh& mesh, const reference::Cloud& points, bool is_warm,
                      std::span<float> distances);

}  // namespace bench
