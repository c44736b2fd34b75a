#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include <pointcl/pose.hpp>

#include "survey/simulate/shapes.hpp"

namespace pointcl::survey {

struct Pulse {
    Ray ray;
    double time = 0;           ///< Seconds since the scan began.
    std::uint16_t source = 1;  ///< The flight line or revolution.
};

/// An instrument, and the pulses that it fires in one whole scan.
struct Scanner {
    double max_range = 0;
    double range_noise = 0;  ///< One standard deviation.
    std::size_t max_returns = 1;
    double duration = 0;
    std::uint64_t pulses = 0;
    std::function<Pulse(std::uint64_t index)> pulse;  ///< In order of time.
};

// Each of these sets its resolution so that a scan has at least, and about, that many pulses.

/// A raster of equal angles from a tripod over the origin, column by column.
Scanner tripod_scanner(std::uint64_t pulses);

/// Three flight lines along x over 400 x 300 m, with a rotating mirror.
Scanner airborne_scanner(std::uint64_t pulses);

/// 64 spinning beams on a car, which takes its revolutions at even distances along 140 m of x.
Scanner spinning_scanner(std::uint64_t pulses, std::uint64_t revolutions);

/// One revolution, in an instant, of 64 beams that are spaced like those of Velodyne's HDL-64E.
Scanner roof_scanner(std::uint64_t pulses, const Pose& pose, double time, std::uint16_t source);

/// Refuses a factor on a scanner's noise that is out of range.
void check_range_noise(double factor);

}  // namespace pointcl::survey
