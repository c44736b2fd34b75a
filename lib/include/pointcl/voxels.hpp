#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <pointcl/mesh.hpp>
#include <pointcl/sites.hpp>

/// Points, surfaces, paths and films as active sites. See docs/sites.md.
namespace pointcl {

/// Where a grid of two or three dimensions lies in space; in two, z is ignored. A cubic site c covers
/// origin + [c, c + 1) * voxel_size. A tetrahedral lattice's axes are voxel_size long and 60 degrees apart.
/// What falls outside a bounded grid is dropped.
struct Placement {
    SiteGrid grid;
    double voxel_size = 1;
    Vector3 origin = {};
};

/// The placement of a bounded grid whose middle is at (0, 0, 0).
POINTCL_API Placement centred(const SiteGrid& grid, double voxel_size = 1);

/// Sites ascend by cloud, and then by their coordinates.
struct Voxels {
    Sites sites;
    Array features;  ///< float32 [sites, C]
    /// From points alone. int32 [N]: each one's site, or -1 if it is invalid or outside the grid.
    std::optional<Array> site_of_point;
};

/// How the features of a voxel's points become one.
enum class Reduction { mean, sum, first };

struct VoxelOptions {
    std::optional<Array> features;  ///< float32 [N, C]. Without any, each site has the one feature 1.
    Reduction reduction = Reduction::mean;
};

POINTCL_API Voxels voxelize(const Batch& points, const Placement& placement,
                            const VoxelOptions& options = {});

/// A cloud for each mesh: the sites that its surface touches, with the one feature 1.
POINTCL_API Voxels voxelize(const Context& context, std::span<const Mesh> meshes, const Placement& placement);

/// The vertices of a line, such as a pen's stroke as x, y and time. One vertex is a dot.
using Polyline = std::vector<Vector3>;

/// A cloud for each drawing: the sites that its lines pass through, with the one feature 1.
POINTCL_API Voxels voxelize(const Context& context, std::span<const std::vector<Polyline>> drawings,
                            const Placement& placement);

/// One cloud from float32 frames [T, H, W, C], or [T, D, H, W, C] for four dimensions. A site is active where
/// a channel differs from the next frame's by more than the threshold; its features are the differences,
/// with 0 for those that do not. The film is centred in the bounded cubic grid, and cropped to it.
POINTCL_API Voxels frame_differences(const Array& frames, float threshold, const SiteGrid& grid);

}  // namespace pointcl
