#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <pointcl/cloud.hpp>
#include <pointcl/context.hpp>
#include <pointcl/export.hpp>
#include <pointcl/mesh.hpp>
#include <pointcl/point_view.hpp>

namespace pointcl {

/// What a mesh is like, once the vertices that coincide are joined.
struct MeshFacts {
    std::size_t vertices = 0;  ///< Distinct ones that a triangle uses.
    std::size_t triangles = 0;
    Box box;

    bool closed = false;  ///< It has no rim, so inside and outside are exact.
    bool convex = false;  ///< It is one closed body, and convex to a millionth of its diagonal.

    std::size_t open_edges = 0;            ///< With one triangle.
    std::size_t non_manifold_edges = 0;    ///< With more than two.
    std::size_t degenerate_triangles = 0;  ///< Without area.
    std::size_t duplicate_triangles = 0;   ///< On the vertices of an earlier one, facing either way.
    std::size_t flipped_triangles = 0;     ///< They or their whole body faced inward, and were turned.
    bool inside_out = false;               ///< The whole mesh faced inward, and was turned.
};

/// A mesh made ready for distance queries, with its own copy on the device. Copies share it.
class POINTCL_API Surface {
public:
    /// Throws for a non-finite vertex, an index out of range, no triangles, or more than 2^28.
    Surface(const Context& context, const PointView& vertices, std::span<const Triangle> triangles);
    Surface(const Context& context, const Mesh& mesh)
        : Surface(context, PointView(mesh.vertices), mesh.triangles) {}

    [[nodiscard]] const MeshFacts& facts() const;

private:
    friend detail::Access;
    struct Impl;
    std::shared_ptr<const Impl> impl_;
};

/// How many triangles have an edge through another, or across its edge: 0 unless the mesh intersects itself.
POINTCL_API std::size_t count_crossing_triangles(const Surface& surface);

/// The convex hull, by Qhull. Throws for a non-finite point, and for points that lie in one plane.
POINTCL_API Mesh convex_hull(const PointView& points);

}  // namespace pointcl
