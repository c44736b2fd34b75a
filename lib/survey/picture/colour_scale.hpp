#pragma once

#include <span>

#include <pointcl/point_view.hpp>

#include "survey/picture/frame.hpp"
#include "survey/picture/inks.hpp"

namespace pointcl::survey {

/// The values between which colours run, as logarithms to base 2.
struct ColourScale {
    double low = -1;
    double high = 1;
    bool known = false;  ///< False when no value was positive and finite.

    /// 0 at the low end and 1 at the high end.
    [[nodiscard]] double position(double logarithm) const { return (logarithm - low) / (high - low); }

    [[nodiscard]] Ink ink(double logarithm, bool high_is_thin) const {
        return ink::of_ramp(high_is_thin ? 1 - position(logarithm) : position(logarithm));
    }
};

/// Clips at percentiles of the map's pixels. Those of the points would spend nearly all colours on the few
/// metres around a tripod.
ColourScale fit_colour_scale(const Frame& frame, const PointView& points, std::span<const float> values);

}  // namespace pointcl::survey
