#pragma once

#include "survey/job/operation.hpp"

/// Kernels work in float32 about one origin. Points that lie too far from it for their spacing go in tiles,
/// each with its own origin.
namespace pointcl::survey {

/// Whether lengths in this box can lie far enough apart for rounding to matter.
bool may_be_too_wide(const Box& box);

/// Whether rounding blurs the answers of more than a few of these points. `reach` is each one's k-th
/// distance, and is needed for Scope::nearest alone.
bool is_too_wide(const Operation& operation, const PointView& points, std::span<const float> reach,
                 const Vector3& origin);

}  // namespace pointcl::survey
