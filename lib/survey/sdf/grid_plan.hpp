#pragma once

#include <pointcl/sdf_job.hpp>

/// Where the samples of a job's grid, and its slice, lie.
namespace pointcl::survey {

using GridShape = std::array<std::size_t, 3>;

/// Throws for a shape, bounds or slice that cannot work.
void check_grid(const GridShape& shape, const SdfJobOptions& options, bool has_picture);

/// In the files' coordinates, while the meshes' box is in lengths. An axis with one sample has no width.
Grid plan_grid(const GridShape& shape, const std::optional<Box>& bounds, const Box& meshes,
               const Vector3& scale);

/// From each sample to the next; 0 on an axis with one.
Vector3 steps_of(const Grid& grid);

Slice slice_of(const GridShape& shape, const SdfJobOptions& options);

}  // namespace pointcl::survey
