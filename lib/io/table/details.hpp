#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/format.hpp"

namespace pointcl::io {

/// What PLY, PCD and array files hand on to a writer.
struct TableDetails : FormatDetails {
    bool float32_coordinates = false;
    std::vector<std::string> ply_comments;  ///< Whole `comment` and `obj_info` lines.
    std::uint64_t pcd_width = 0;
    std::uint64_t pcd_height = 0;
    std::array<double, 7> pcd_viewpoint{0, 0, 0, 1, 0, 0, 0};
};

/// The defaults for a cloud that came from elsewhere.
inline TableDetails table_details(const Cloud& cloud) {
    const auto* details = dynamic_cast<const TableDetails*>(cloud.details.get());
    return details ? *details : TableDetails{};
}

}  // namespace pointcl::io
