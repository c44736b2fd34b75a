#pragma once

#include <string>
#include <vector>

#include <pointcl/sdf_job.hpp>

namespace pointcl::survey {

/// Each thing that is wrong with a mesh, and what it means for the sign that the options ask for.
std::vector<std::string> mesh_warnings(const MeshReport& mesh, const SdfOptions& options);

}  // namespace pointcl::survey
