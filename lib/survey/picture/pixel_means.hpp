#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "survey/picture/canvas.hpp"
#include "survey/picture/colour_scale.hpp"

namespace pointcl::survey {

/// A sum in integers, which does not depend on the order of the points.
struct LevelSum {
    static constexpr float steps_per_level = 4096;

    std::int64_t steps = 0;
    std::uint64_t points = 0;

    void add(float level) {
        steps += static_cast<std::int64_t>(level * steps_per_level);
        ++points;
    }

    [[nodiscard]] float mean() const {
        return static_cast<float>(steps) / static_cast<float>(points) / steps_per_level;
    }
};

/// The mean level of the values in each pixel of the map.
class PixelMeans {
public:
    PixelMeans(int width, int height)
        : width_(width), height_(height), sums_(static_cast<std::size_t>(width) * height) {}

    void add(const Spot& spot, float level) { sums_[spot.pixel].add(level); }

    /// Colours the pixels that hold points, and leaves the others ink::empty_map.
    [[nodiscard]] Canvas colours(const ColourScale& scale, bool high_is_thin) const;

private:
    int width_;
    int height_;
    std::vector<LevelSum> sums_;
};

}  // namespace pointcl::survey
