#pragma once

#include <pointcl/picture.hpp>

namespace pointcl::survey {

/// Throws unless a picture can be drawn with them.
void check_picture_options(const PictureOptions& options);

}  // namespace pointcl::survey
