#pragma once

#include "survey/picture/canvas.hpp"

namespace pointcl::survey {

/// Copies the pixels of `map` that are not ink::empty_map to the page, and grows each into a dot that is the
/// larger the fewer neighbours it has. A dot never covers another point's own pixel. On a map that `wraps`,
/// dots go on across the left and right edges.
void draw_dots(Canvas& page, int left, int top, const Canvas& map, bool wraps);

}  // namespace pointcl::survey
