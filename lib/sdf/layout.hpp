#pragma once

#include <cstdint>

#include <pointcl/point_view.hpp>

#include "runtime/kernel.hpp"

/// The twins of the structs in kernels/sdf, which describe them.
namespace pointcl::sdf {

using Float3 = std::array<float, 3>;

inline constexpr std::size_t leaf_facets = 4;
inline constexpr std::uint32_t leaf_mark = 0x80000000;

struct Facet {
    std::array<Float4, 3> frame;
    Float4 left, right;
    float apex;
    std::int32_t triangle;
    std::array<std::int32_t, 2> padding;
};

struct OrientedBox {
    std::array<Float4, 3> frame;
    Float3 half_sides;
    std::uint32_t child;
};

struct Shadow {
    float low_x, low_y, high_x, high_y, high_z;
    std::uint32_t child;
};

using Corners = std::array<Float3, 3>;

struct RimPart {
    Float4 centre, area;
    Float3 from, to;
    std::uint32_t has_chord, next;
};

inline Float3 narrowed(const Vector3& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}

inline Float4 narrowed(const Vector3& v, double w) {
    const auto [x, y, z] = narrowed(v);
    return {x, y, z, static_cast<float>(w)};
}

}  // namespace pointcl::sdf
