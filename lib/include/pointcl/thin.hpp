#pragma once

#include <pointcl/array.hpp>
#include <pointcl/context.hpp>
#include <pointcl/export.hpp>
#include <pointcl/point_view.hpp>

namespace pointcl {

/// The rows, int32 and ascending, of one point for each occupied voxel: the nearest to the voxel's centre,
/// and of those the lowest row. Points with NaN or a coordinate beyond 1e18 are dropped.
///
/// A voxel's number on each axis is floor(coordinate / voxel_size), and must lie within 2^41 of zero. Numbers
/// and distances are taken in double precision from each point alone, so parts of a cloud that are thinned
/// separately agree with the whole. It takes 32 bytes of device memory a point.
POINTCL_API Array voxel_thin(const Context& context, const PointView& points, double voxel_size);

}  // namespace pointcl
