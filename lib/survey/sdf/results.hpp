#pragma once

#include <pointcl/sdf_job.hpp>

#include "survey/job/run.hpp"

/// The columns of a signed-distance job: the further results that were asked for, and then the distance.
namespace pointcl::survey {

inline constexpr const char* gradient_name = "gradient";
inline constexpr const char* closest_point_name = "closest";
inline constexpr const char* triangle_name = "triangle";
inline constexpr const char* object_name = "object";

bool has_sign(const SdfOptions& options);

Operation sdf_operation(const SdfOptions& options);

/// Closest points come in the files' own coordinates.
Columns downloaded(const Run& run, const SignedDistances& found);

/// What a sample's results take at their peak, on the device and the host together.
std::size_t peak_result_bytes(const Operation& operation);

/// Gives each part of a vector a field of its own, since few readers of point files take any other.
Columns point_fields(Columns columns);

}  // namespace pointcl::survey
