#pragma once

#include <array>
#include <cstddef>

#include <pointcl/export.hpp>
#include <pointcl/point_view.hpp>

namespace pointcl {

/// A rigid motion, which takes a point p to rotation * p + translation. By default it moves nothing.
struct POINTCL_API Pose {
    std::array<Vector3, 3> rotation{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< Its rows.
    Vector3 translation{};

    /// The quaternion is x, y, z, w, of any length but 0.
    static Pose from_quaternion(const std::array<double, 4>& quaternion, const Vector3& translation = {});

    [[nodiscard]] Vector3 apply(const Vector3& point) const noexcept {
        Vector3 moved{};
        for (std::size_t i = 0; i < 3; ++i) {
            const Vector3& row = rotation[i];
            moved[i] = row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + translation[i];
        }
        return moved;
    }

    [[nodiscard]] Pose inverse() const noexcept;

    /// `first`, and then this one.
    [[nodiscard]] Pose operator*(const Pose& first) const noexcept;

    bool operator==(const Pose&) const = default;
};

}  // namespace pointcl
