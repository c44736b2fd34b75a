#pragma once

#include "pipelines/scenes/segmenter.hpp"

namespace pointcl::survey {

/// Where `tree_position` counts from, in voxels: the middle of the underside of the box around all points but
/// the strays, with y up.
Vector3 tree_base(const PointSource& all, const ScenePlan& plan, std::uint64_t points);

}  // namespace pointcl::survey
