#pragma once

#include <filesystem>
#include <span>

#include <pointcl/cloud.hpp>
#include <pointcl/picture.hpp>

#include "survey/picture/frame.hpp"

/// A picture of a plane through a distance field, with contour lines.
namespace pointcl::survey {

/// Fits the box exactly, as it is seen along `axis`. It must have an area from there.
Frame slice_frame(const Box& box, std::size_t axis, const PictureOptions& options);

/// `distances` are those at the pixels' centres, column by column and from the bottom up.
void write_slice(const std::filesystem::path& path, const Frame& frame, std::span<const float> distances,
                 const PictureOptions& options, const std::string& caption);

}  // namespace pointcl::survey
