#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "survey/picture/canvas.hpp"
#include "survey/picture/colour_scale.hpp"
#include "survey/picture/pixel_means.hpp"

namespace pointcl::survey {

/// The mean level of the nearest points in each pixel of a panorama, whose left and right edges meet.
class NearestSurface {
public:
    NearestSurface(int width, int height)
        : width_(width),
          height_(height),
          depths_(static_cast<std::size_t>(width) * height, no_depth),
          sums_(depths_.size()) {}

    void add(const Spot& spot, float level) {
        if (spot.depth > depths_[spot.pixel]) return;
        if (spot.depth < depths_[spot.pixel]) sums_[spot.pixel] = {};
        depths_[spot.pixel] = spot.depth;
        sums_[spot.pixel].add(level);
    }

    /// Colours the pixels that hold points, and the gaps between the points of a surface, which so hides
    /// what lies behind. Leaves the others ink::empty_map.
    [[nodiscard]] Canvas colours(const ColourScale& scale, bool high_is_thin) const;

private:
    int width_;
    int height_;
    std::vector<Depth> depths_;
    std::vector<LevelSum> sums_;
};

}  // namespace pointcl::survey
