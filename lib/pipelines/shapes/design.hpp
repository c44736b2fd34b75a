#pragma once

#include "pipelines/shapes/folders.hpp"
#include "pipelines/train/course.hpp"

namespace pointcl::survey {

/// The network and its input, by the options and by what a few of the files hold. Its classes are stand-ins.
SparseDesign classifier_design(Run& run, const TrainOptions& options, const std::vector<FoundFile>& files);

}  // namespace pointcl::survey
