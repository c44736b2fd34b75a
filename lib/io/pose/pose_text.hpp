#pragma once

#include <filesystem>
#include <vector>

#include <pointcl/io.hpp>

#include "io/pose/heading.hpp"

namespace pointcl::io {

/// What a pose file says, before it is given a meaning.
struct PoseText {
    std::vector<std::vector<double>> rows;  ///< All finite. Without times, names and notes.
    Heading heading;  ///< The last line above them that names columns, or else the last of all.
};

PoseText read_pose_text(const std::filesystem::path& path, const Warn& warn);

}  // namespace pointcl::io
