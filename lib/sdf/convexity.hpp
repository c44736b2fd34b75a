#pragma once

#include "sdf/box_tree.hpp"
#include "sdf/topology.hpp"

namespace pointcl::sdf {

/// Whether the mesh is closed, and no vertex lies in front of any triangle's plane. Looking at neighbours
/// alone would pass a wide, finely meshed dent.
bool is_convex(const JoinedMesh& mesh, const Topology& topology, const BoxTree& tree);

}  // namespace pointcl::sdf
