#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <pointcl/picture.hpp>

namespace pointcl::survey {

/// A distance from the scanner, in steps of about 4 %. Points at one depth count as one surface.
using Depth = std::int16_t;
inline constexpr Depth no_depth = INT16_MAX;
inline constexpr double depths_per_doubling = 16;

/// A point as a view shows it.
struct Sight {
    std::array<double, 2> place{};  ///< Across and up: two coordinates, or bearing and elevation in degrees.
    Depth depth = 0;                ///< 0 in the flat views, which overlay all depths.
};

struct View {
    Projection projection = Projection::top;
    Vector3 scale{1, 1, 1};  ///< From coordinates to lengths.
    Vector3 scanner{};

    [[nodiscard]] bool is_panorama() const { return projection == Projection::panorama; }

    /// Which coordinates run across and up in a flat view.
    [[nodiscard]] std::array<std::size_t, 2> axes() const {
        return {projection == Projection::side ? 1U : 0U, projection == Projection::top ? 1U : 2U};
    }

    /// Nothing for a point that has no direction from the scanner.
    [[nodiscard]] std::optional<Sight> see(const Vector3& point) const {
        if (is_panorama()) return see_from_scanner(point);
        return Sight{{point[axes()[0]], point[axes()[1]]}};
    }

    /// From the scanner to a point, in lengths.
    [[nodiscard]] Vector3 ray_to(const Vector3& point) const {
        return {(point[0] - scanner[0]) * scale[0], (point[1] - scanner[1]) * scale[1],
                (point[2] - scanner[2]) * scale[2]};
    }

private:
    [[nodiscard]] std::optional<Sight> see_from_scanner(const Vector3& point) const;
};

}  // namespace pointcl::survey
