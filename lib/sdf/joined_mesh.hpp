#pragma once

#include <span>

#include <pointcl/cloud.hpp>
#include <pointcl/mesh.hpp>

namespace pointcl::sdf {

/// A mesh with each place as one vertex, in a frame of its own: about its box's centre, and scaled by a power
/// of two to a diagonal from 1 to 2. Tolerances in this layer are lengths in that frame.
struct JoinedMesh : Mesh {
    Box box;  ///< In the caller's coordinates, like the next two.
    Vector3 centre{};
    double unit_length = 1;

    [[nodiscard]] std::array<Vector3, 3> corners(std::size_t triangle) const {
        const auto [a, b, c] = triangles[triangle];
        return {vertices[a], vertices[b], vertices[c]};
    }

    /// The normal, as long as the triangle's area.
    [[nodiscard]] Vector3 area(std::size_t triangle) const;
    /// Over the longest edge.
    [[nodiscard]] double height(std::size_t triangle) const;
    [[nodiscard]] bool is_degenerate(std::size_t triangle) const { return height(triangle) < 1e-10; }
};

/// Throws for bad input. Triangles keep their rows.
JoinedMesh join_vertices(const PointView& vertices, std::span<const Triangle> triangles);

}  // namespace pointcl::sdf
