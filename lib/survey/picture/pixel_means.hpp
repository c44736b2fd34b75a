#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "survey/picture/canvas.hpp"
#include "survey/picture/colour_scale.hpp"

namespace pointcl::survey {

/// The mean logarithm of the values in each pixel of the map.
class PixelMeans {
public:
    PixelMeans(int width, int height)
        : width_(width), height_(height), sums_(static_cast<std::size_t>(width) * height) {}

    void add(std::size_t pixel, float logarithm) {
        sums_[pixel].steps += static_cast<std::int64_t>(logarithm * steps_per_doubling);
        ++sums_[pixel].points;
    }

    /// Colours the pixels that hold points, and leaves the others ink::empty_map.
    [[nodiscard]] Canvas colours(const ColourScale& scale, bool high_is_thin) const;

private:
    // Sums of integers do not depend on the order of the points.
    static constexpr float steps_per_doubling = 4096;

    struct Sum {
        std::int64_t steps = 0;
        std::uint64_t points = 0;
    };

    int width_;
    int height_;
    std::vector<Sum> sums_;
};

}  // namespace pointcl::survey
