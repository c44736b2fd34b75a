#pragma once

#include "pipelines/infer/bulk.hpp"
#include "survey/job/run.hpp"

/// Colours and normals, however a file names and scales them.
namespace pointcl::survey {

/// Grey, with a warning, if the cloud has none.
std::vector<Triple> colours_of(Run& run, const Cloud& cloud);

/// Empty if the cloud has none.
std::vector<Triple> normals_of(Run& run, const Cloud& cloud);

/// They face away from the middle of a shape, and else up.
std::vector<Triple> estimate_normals(Run& run, const Samples& samples, const Bulk& bulk, bool is_shape);

/// Of length 1, or 0 if the vector has no direction.
Triple direction_of(const Vector3& vector);

}  // namespace pointcl::survey
