#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <pointcl/point_view.hpp>

#include "survey/picture/frame.hpp"
#include "survey/picture/inks.hpp"

namespace pointcl::survey {

/// The values between which colours run.
struct ColourScale {
    /// Logarithms to base 2. On a diverging scale they are the values themselves, and zero lies between them.
    double low = -1;
    double high = 1;
    bool known = false;  ///< False when no value could set it.
    bool diverging = false;

    /// 0 at the low end and 1 at the high end.
    [[nodiscard]] double position(double between) const { return (between - low) / (high - low); }

    /// A value as pixels average it: its logarithm, or from -1 to 1 on a diverging scale. Zero and infinity
    /// have no logarithm to average, so they count as the scale's ends.
    [[nodiscard]] float level(float value) const {
        if (diverging) {
            const double end = std::abs(value < 0 ? low : high);
            if (value == 0) return 0;
            return std::abs(value) < end ? static_cast<float>(value / end) : std::copysign(1.0F, value);
        }
        if (value <= 0) return static_cast<float>(low);
        return std::isinf(value) ? static_cast<float>(high) : std::log2(value);
    }

    [[nodiscard]] Ink ink(double level, bool high_is_thin = false) const {
        if (diverging) return ink::of_ramp((level + 1) / 2);
        return ink::of_ramp(high_is_thin ? 1 - position(level) : position(level));
    }
};

/// Clips at percentiles of the map's pixels. Those of the points would spend nearly all colours on the few
/// metres around a tripod.
ColourScale fit_colour_scale(const Frame& frame, const PointView& points, std::span<const float> values);

/// Reaches as far below zero as above, unless no value is negative.
ColourScale fit_diverging_scale(std::span<const float> values);

}  // namespace pointcl::survey
