#pragma once

#include "sdf/joined_mesh.hpp"
#include "sdf/layout.hpp"

namespace pointcl::sdf {

Facet facet_of(const JoinedMesh& mesh, std::size_t triangle);

}  // namespace pointcl::sdf
