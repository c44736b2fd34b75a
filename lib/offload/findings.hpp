#pragma once

#include <cstddef>
#include <vector>

#include <pointcl/cloud.hpp>
#include <pointcl/detection.hpp>

namespace pointcl::offload {

/// Of boxes, and of regions. A frame with more keeps its best boxes and its largest regions.
inline constexpr std::size_t max_findings = 1024;

/// What the server makes of a frame.
struct Findings {
    std::vector<Detection> boxes;
    std::vector<Box> regions;  ///< Where objects may be.
};

}  // namespace pointcl::offload
