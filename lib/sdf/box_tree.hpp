#pragma once

#include "sdf/joined_mesh.hpp"
#include "sdf/layout.hpp"

namespace pointcl::sdf {

/// See kernels/sdf/tree.cl.
struct BoxTree {
    std::vector<std::int32_t> order;  ///< The triangle in each slot.
    std::vector<Corners> corners;     ///< By slot, in whole leaves.
    std::vector<OrientedBox> boxes;
    std::vector<Shadow> shadows;
};

BoxTree build_box_tree(const JoinedMesh& mesh);

}  // namespace pointcl::sdf
