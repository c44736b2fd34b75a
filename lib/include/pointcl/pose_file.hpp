#pragma once

#include <filesystem>

#include <pointcl/export.hpp>
#include <pointcl/io.hpp>
#include <pointcl/pose.hpp>

namespace pointcl::io {

struct PoseFileOptions {
    /// A point amid those that the pose will move, before it does. A rounded matrix is made rigid about this
    /// point, which so lands where the file puts it. That matters far from zero, as in UTM coordinates.
    Vector3 anchor{};
    Warn warn;  ///< Told, for one, when the rotation has too few digits for an anchor so far out.
};

/// Reads one pose from a text file: a 4x4 or 3x4 matrix, named columns "x y z qx qy qz qw", or "x y z". A
/// matrix that is transposed, scales, shears or mirrors is an error. See docs/alignment.md.
POINTCL_API Pose read_pose(const std::filesystem::path& path, const PoseFileOptions& options = {});

}  // namespace pointcl::io
