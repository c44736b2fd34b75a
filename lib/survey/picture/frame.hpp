#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include <pointcl/point_view.hpp>

#include "survey/picture/view.hpp"

namespace pointcl::survey {

/// Where a point falls on the map.
struct Spot {
    std::size_t pixel = 0;
    Depth depth = 0;
};

/// The rectangle of a view that the map shows: in the points' own coordinates, or in degrees for a panorama.
/// Rows run down from the top.
struct Frame {
    View view;
    std::array<double, 2> min{};
    std::array<double, 2> pixels_per_unit{1, 1};
    std::array<int, 2> pixels{};
    bool is_slice = false;  ///< Every pixel has a value, and the scale cuts none off.

    [[nodiscard]] double max(std::size_t axis) const {
        return min[axis] + pixels[axis] / pixels_per_unit[axis];
    }

    /// Pixels from the left or bottom edge.
    [[nodiscard]] double offset(std::size_t axis, double coordinate) const {
        return (coordinate - min[axis]) * pixels_per_unit[axis];
    }

    [[nodiscard]] std::size_t area() const { return static_cast<std::size_t>(pixels[0]) * pixels[1]; }

    /// Nothing for a point outside the frame.
    [[nodiscard]] std::optional<Spot> spot_of(const Vector3& point) const {
        const std::optional<Sight> sight = view.see(point);
        if (!sight) return {};
        const double x = offset(0, sight->place[0]);
        const double y = offset(1, sight->place[1]);
        if (!(x >= 0 && x < pixels[0] && y >= 0 && y < pixels[1])) return {};
        const auto row = static_cast<std::size_t>(pixels[1] - 1 - static_cast<int>(y));
        return Spot{row * pixels[0] + static_cast<int>(x), sight->depth};
    }
};

/// Frames the bulk of the valid points, with `size` pixels on the longer side. A pixel is square in lengths,
/// or in degrees.
Frame fit_frame(const PointView& points, const View& view, int size);

}  // namespace pointcl::survey
