#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include <pointcl/point_view.hpp>

namespace pointcl::survey {

/// The rectangle of x and y that the map shows, in the points' own coordinates. Rows run down from the top.
struct Frame {
    std::array<double, 2> min{};
    std::array<double, 2> pixels_per_unit{1, 1};
    std::array<int, 2> pixels{};

    [[nodiscard]] double max(std::size_t axis) const {
        return min[axis] + pixels[axis] / pixels_per_unit[axis];
    }

    /// Pixels from the left or bottom edge.
    [[nodiscard]] double offset(std::size_t axis, double coordinate) const {
        return (coordinate - min[axis]) * pixels_per_unit[axis];
    }

    [[nodiscard]] std::size_t area() const { return static_cast<std::size_t>(pixels[0]) * pixels[1]; }

    /// The index of the pixel that holds a point, if any does.
    [[nodiscard]] std::optional<std::size_t> pixel_of(const Vector3& point) const {
        const double x = offset(0, point[0]);
        const double y = offset(1, point[1]);
        if (!(x >= 0 && x < pixels[0] && y >= 0 && y < pixels[1])) return {};
        return static_cast<std::size_t>(pixels[1] - 1 - static_cast<int>(y)) * pixels[0] +
               static_cast<int>(x);
    }
};

/// Frames the bulk of the valid points, with `size` pixels on the longer side. A pixel is square once the
/// axes are multiplied by `scale`.
Frame fit_frame(const PointView& points, const Vector3& scale, int size);

}  // namespace pointcl::survey
