#pragma once

#include <string>

#include <pointcl/picture.hpp>

#include "survey/picture/canvas.hpp"
#include "survey/picture/colour_scale.hpp"
#include "survey/picture/frame.hpp"

namespace pointcl::survey {

/// Everything but the points, and where the map's top left corner lies on it.
struct Page {
    Canvas canvas;
    int map_left = 0;
    int map_top = 0;
};

/// The remark stands beside the legend's heading.
Page draw_page(const Frame& frame, const ColourScale& scale, const PictureOptions& options,
               const std::string& caption, const std::string& remark);

}  // namespace pointcl::survey
