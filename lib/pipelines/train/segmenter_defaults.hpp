#pragma once

#include <span>

#include <pointcl/train_job.hpp>

/// The options of a segmenter that its user leaves open.
namespace pointcl::survey {

inline constexpr std::size_t most_segmenter_classes = 256;

/// A class for each value of the labels, named as ASPRS does in a LAS classification.
std::vector<LabelClass> default_classes(std::span<const Field* const> labels);

/// The geometry, and the return numbers if a pulse in these clouds has several.
std::vector<std::string> default_features(std::span<const Cloud> clouds);

/// The least of 1, 2 and 5 times a power of ten at which a voxel holds three points on average.
double default_voxel_size(const PointView& lengths);

}  // namespace pointcl::survey
