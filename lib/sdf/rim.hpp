#pragma once

#include "sdf/layout.hpp"
#include "sdf/topology.hpp"

namespace pointcl::sdf {

/// The tree over a rim's edges, each part before its own parts. See kernels/sdf/winding.cl.
std::vector<RimPart> build_rim_tree(const JoinedMesh& mesh, const std::vector<Loop>& loops);

}  // namespace pointcl::sdf
