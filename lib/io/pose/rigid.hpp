#pragma once

#include <span>

#include <pointcl/pose_file.hpp>

/// Poses from numbers that were rounded when they were written.
namespace pointcl::io {

/// The nearest rigid pose, which takes the anchor to the same place. Throws unless rounding explains the
/// difference.
Pose rigid_from_matrix(const Pose& written, const PoseFileOptions& options);

/// From x, y, z, qx, qy, qz, qw. Throws unless the quaternion's length is 1 but for rounding.
Pose rigid_from_quaternion(std::span<const double> values, const PoseFileOptions& options);

}  // namespace pointcl::io
