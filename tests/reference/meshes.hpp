#pragma once

#include <cstdint>

#include "reference/neighbors.hpp"

/// Meshes for tests, the device check and the benchmark. All face outward.
namespace reference {

using Triangle = std::array<std::int32_t, 3>;

struct Mesh {
    Cloud vertices;
    std::vector<Triangle> triangles;

    /// Adds another, scaled and then moved.
    Mesh& add(const Mesh& other, const Point& scale = {1, 1, 1}, const Point& shift = {});
};

/// [0, 1]^3. Its last two triangles are its top.
Mesh cube();

/// A unit sphere of 20 * 4^splits triangles.
Mesh icosphere(int splits);

/// About the z axis, with radii of 1 and 0.4.
Mesh torus(int around, int across);

/// Of radius 1, from z = 0 to 1. Each end is a fan.
Mesh cylinder(int around);

/// Open, rolling ground over [0, 1]^2.
Mesh terrain(int side);

}  // namespace reference
