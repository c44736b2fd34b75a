#pragma once

#include "sdf/topology.hpp"

namespace pointcl::sdf {

/// Turns each connected body that is inside out, unless it may be a cavity.
/// Sets the topology's area, volume and `is_body`.
void face_outward(JoinedMesh& mesh, Topology& topology);

}  // namespace pointcl::sdf
