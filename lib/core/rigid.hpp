#pragma once

#include <pointcl/pose.hpp>

#include "core/vectors.hpp"

namespace pointcl {

inline bool is_rigid(const Pose& pose) {
    using namespace vectors;
    constexpr double tolerance = 1e-5;  // lets float32 through
    const auto& [x, y, z] = pose.rotation;
    return std::abs(length(x) - 1) < tolerance && std::abs(length(y) - 1) < tolerance &&
           std::abs(dot(x, y)) < tolerance && length(cross(x, y) - z) < tolerance &&
           length(pose.translation) < 1e30;
}

}  // namespace pointcl
