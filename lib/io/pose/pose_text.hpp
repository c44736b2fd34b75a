#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <pointcl/io.hpp>

namespace pointcl::io {

/// What a pose file says, before it is given a meaning.
struct PoseText {
    std::vector<std::vector<double>> rows;  ///< All finite.
    std::vector<std::string> names;         ///< The words of the line above the first row, in lower case.
    bool names_are_comment = false;
};

PoseText read_pose_text(const std::filesystem::path& path, const Warn& warn);

}  // namespace pointcl::io
