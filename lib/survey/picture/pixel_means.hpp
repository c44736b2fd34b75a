#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "survey/picture/canvas.hpp"
#include "survey/picture/colour_scale.hpp"

namespace pointcl::survey {

/// A sum in integers, which does not depend on the order of the points.
struct LogarithmSum {
    static constexpr float steps_per_doubling = 4096;

    std::int64_t steps = 0;
    std::uint64_t points = 0;

    void add(float logarithm) {
        steps += static_cast<std::int64_t>(logarithm * steps_per_doubling);
        ++points;
    }

    [[nodiscard]] float mean() const {
        return static_cast<float>(steps) / static_cast<float>(points) / steps_per_doubling;
    }
};

/// The mean logarithm of the values in each pixel of the map.
class PixelMeans {
public:
    PixelMeans(int width, int height)
        : width_(width), height_(height), sums_(static_cast<std::size_t>(width) * height) {}

    void add(const Spot& spot, float logarithm) { sums_[spot.pixel].add(logarithm); }

    /// Colours the pixels that hold points, and leaves the others ink::empty_map.
    [[nodiscard]] Canvas colours(const ColourScale& scale, bool high_is_thin) const;

private:
    int width_;
    int height_;
    std::vector<LogarithmSum> sums_;
};

}  // namespace pointcl::survey
