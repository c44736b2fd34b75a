#pragma once

#include <vector>

#include <pointcl/cloud.hpp>
#include <pointcl/pose.hpp>

/// Ways to take few points that stand for many. All repeat exactly.
namespace pointcl::icp {

using Places = std::vector<Vector3>;

/// The valid points inside the box, or about `most` of them at random.
Places pick_inside(const PointView& points, const Box& box, std::size_t most);

Places moved(Places places, const Pose& pose);

/// The box of all but the outermost strays, with a margin.
Box bulk_box(const Places& places, double margin);

/// The mean of each occupied voxel. A point chosen from the voxel would carry its noise, and lean to the
/// voxel's centre.
Places voxel_means(const Places& places, double voxel);

/// The voxel size at which about `count` voxels are occupied, or 0 if the places all but coincide.
double voxel_for(const Places& places, std::size_t count);

}  // namespace pointcl::icp
