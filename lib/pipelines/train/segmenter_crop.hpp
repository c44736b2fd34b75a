#pragma once

#include "pipelines/train/segmenter_scan.hpp"
#include "survey/simulate/random.hpp"

namespace pointcl::survey {

/// One sample of a segmenter.
struct Crop {
    /// About this many, whatever the density.
    static constexpr std::size_t voxels = 4096;

    SceneSites sites;
    std::vector<std::int32_t> labels;  ///< For each site, the class that most of its points have, or -1.
};

/// The surroundings of a point that teaches, changed at random as another survey might have seen them.
Crop crop_around(const LabelledScans& set, const LabelledScan& scan, std::size_t point, Random random);

}  // namespace pointcl::survey
