#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

#include <pointcl/array.hpp>
#include <pointcl/cloud.hpp>
#include <pointcl/export.hpp>
#include <pointcl/points.hpp>
#include <pointcl/pose.hpp>
#include <pointcl/surface.hpp>

/// Signed distance to meshes, negative inside. See docs/sdf.md.
namespace pointcl {

struct SceneObject {
    Surface surface;
    Pose pose;  ///< From the mesh's coordinates to the scene's. Assigning another rebuilds nothing.
};

/// Its distance is the least of its objects' signed distances. They must share one context.
using Scene = std::vector<SceneObject>;

/// Even samples of a box, with both bounds included. An axis with one sample has it at the lower bound.
struct Grid {
    Box bounds;
    std::array<std::size_t, 3> shape{};
};

enum class SdfMethod {
    automatic,     ///< One of the next two, which give the same exact distance to the triangles.
    tree,          ///< Through a tree of oriented boxes.
    convex,        ///< Climbs from triangle to triangle. Every mesh must be convex.
    vertex_naive,  ///< The unsigned distance to the nearest vertex, by trying them all.
    vertex_climb,  ///< The same by climbing along edges, which can stop at a vertex that is not the nearest.
};

enum class SdfSign {
    solid,  ///< Negative inside: in the mesh's box, where the generalised winding number is above 1/2.
    sheet,  ///< For open surfaces such as terrain. Negative behind the triangles.
    none,
};

struct SdfOptions {
    SdfMethod method = SdfMethod::automatic;
    SdfSign sign = SdfSign::solid;
    /// Distances are cut off at plus and minus this, which saves time.
    double band = std::numeric_limits<double>::infinity();
    bool warm_start = true;  ///< A climb starts where that of the neighbouring sample ended.

    /// The further results to give. The vertex methods give only the objects.
    bool gradients = false;
    bool closest_points = false;
    bool triangles = false;
    bool objects = false;
};

/// Arrays of shape [N] or [nx, ny, nz], with a last axis of 3 for vectors. Asking for one that the options
/// left out throws. An invalid point gets NaN and -1. Beyond the band there is no closest point (NaN and -1),
/// and the gradient is 0.
class POINTCL_API SignedDistances {
public:
    [[nodiscard]] const Array& distances() const;  ///< float32
    [[nodiscard]] const Array& gradients() const;  ///< float32, of length 1, towards greater distance.
    /// float32 offsets from origin().
    [[nodiscard]] const Array& closest_points() const;
    [[nodiscard]] const Array& triangles() const;  ///< int32 rows of the nearest object's mesh.
    [[nodiscard]] const Array& objects() const;    ///< int32 places in the scene.
    [[nodiscard]] const Vector3& origin() const;

private:
    friend detail::Access;
    struct Impl;
    explicit SignedDistances(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}
    std::shared_ptr<const Impl> impl_;
};

POINTCL_API SignedDistances signed_distance(const Scene& scene, const Grid& grid,
                                            const SdfOptions& options = {});
POINTCL_API SignedDistances signed_distance(const Scene& scene, const PointView& points,
                                            const SdfOptions& options = {});
POINTCL_API SignedDistances signed_distance(const Scene& scene, const Points& points,
                                            const SdfOptions& options = {});

/// For one mesh where it stands.
template <class Samples>
SignedDistances signed_distance(const Surface& surface, const Samples& samples,
                                const SdfOptions& options = {}) {
    return signed_distance(Scene{{surface}}, samples, options);
}

}  // namespace pointcl
