#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

#include <pointcl/sdf.hpp>
#include <pointcl/survey.hpp>

/// Signed distances from files to files. Positions are in the files' own coordinates, and lengths in metres
/// where a unit is known. See docs/sdf-command.md.
namespace pointcl::survey {

struct PosedMesh {
    std::filesystem::path mesh;
    std::filesystem::path pose;  ///< For io::read_pose. Without one, the mesh stays where it is.
};

/// The plane that a picture of a grid shows.
struct Slice {
    std::size_t axis = 2;            ///< The one that it cuts: 0, 1 or 2.
    std::optional<double> position;  ///< By default the middle of the bounds.
};

struct SdfJobOptions {
    std::vector<PosedMesh> meshes;
    bool convex_hull = false;  ///< Takes each mesh's hull in its place.

    /// The samples on each axis. Without them, the samples are the points of the job's one input.
    std::optional<std::array<std::size_t, 3>> grid;
    /// By default the posed meshes' box, with a tenth of its longest side added all around.
    std::optional<Box> bounds;
    std::optional<Slice> slice;  ///< By default it cuts z, unless another axis has only one sample.

    /// The further results that it asks for go into .vti files, point files and pages.
    SdfOptions sdf;
    /// Each is a .npy file for a further result, or empty. Naming one asks for that result.
    std::filesystem::path gradients;
    std::filesystem::path closest_points;
    std::filesystem::path triangles;
    std::filesystem::path objects;
};

struct MeshReport {
    MeshFacts facts;  ///< Its box is in the mesh's own coordinates.
    std::size_t crossing_triangles = 0;
};

struct SdfReport {
    Report report;  ///< Its points are the samples, and its percentiles are right to 0.05 %.
    std::vector<MeshReport> meshes;
    std::optional<Grid> grid;
    Vector3 spacing{};  ///< The lengths between a grid's samples; 0 on an axis with one.
};

/// A grid's outputs may also be .vti files. The job has no `out_dir`, and one device at most.
POINTCL_API SdfReport signed_distance(const Job& job, const SdfJobOptions& options);

}  // namespace pointcl::survey
