#pragma once

#include <array>

#include <pointcl/io.hpp>

#include "reference/neighbors.hpp"
#include "support/files.hpp"

namespace pointcl::test {

/// Airborne at projected coordinates, terrestrial, and from a car.
inline constexpr std::array scan_names{"bcts_3.laz", "lone-star.laz", "kitti_00_000000.bin"};

inline reference::Cloud real_scan(const char* name) {
    return reference::to_cloud(io::read(real_data() / "scans" / name, {.coordinates_only = true}).xyz);
}

}  // namespace pointcl::test
