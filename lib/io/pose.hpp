#pragma once

#include <array>

#include <pointcl/point_view.hpp>

namespace pointcl::io {

/// Takes a scan's own coordinates to those of the survey.
struct Pose {
    std::array<Vector3, 3> axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    Vector3 origin{};

    bool operator==(const Pose&) const = default;

    [[nodiscard]] Vector3 apply(const Vector3& point) const {
        Vector3 moved{};
        for (std::size_t i = 0; i < 3; ++i) {
            moved[i] = point[0] * axes[0][i] + point[1] * axes[1][i] + point[2] * axes[2][i] + origin[i];
        }
        return moved;
    }
};

}  // namespace pointcl::io
