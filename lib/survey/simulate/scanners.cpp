#include "survey/simulate/scanners.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

using std::numbers::pi;

constexpr double degree = pi / 180;

std::uint64_t at_least(double count) {
    return static_cast<std::uint64_t>(std::ceil(count));
}

/// The middle of piece `index` of `count` equal pieces of [0, 1].
double middle(std::uint64_t index, std::uint64_t count) {
    return (static_cast<double>(index) + 0.5) / static_cast<double>(count);
}

struct Angle {
    double cos;
    double sin;

    explicit Angle(double radians) : cos(std::cos(radians)), sin(std::sin(radians)) {}
};

std::vector<Angle> fan(double first, double last, std::uint64_t count) {
    std::vector<Angle> angles;
    angles.reserve(count);
    for (std::uint64_t i = 0; i < count; ++i) angles.emplace_back(std::lerp(first, last, middle(i, count)));
    return angles;
}

Vector3 towards(const Angle& azimuth, const Angle& elevation) {
    return {azimuth.cos * elevation.cos, azimuth.sin * elevation.cos, elevation.sin};
}

}  // namespace

Scanner tripod_scanner(std::uint64_t pulses) {
    constexpr double lowest = -45 * degree;
    constexpr double highest = 45 * degree;
    constexpr double pulses_per_second = 100'000;
    const auto wanted = static_cast<double>(pulses);
    const std::uint64_t rows = at_least(std::sqrt(wanted * (highest - lowest) / (2 * pi)));
    const std::uint64_t columns = (pulses + rows - 1) / rows;
    return {.max_range = 60,
            .range_noise = 0.003,
            .duration = static_cast<double>(rows * columns) / pulses_per_second,
            .pulses = rows * columns,
            .pulse = [=, elevations = fan(lowest, highest, rows),
                      azimuths = fan(0, 2 * pi, columns)](std::uint64_t index) {
                return Pulse{{{0, 0, 1.8}, towards(azimuths[index / rows], elevations[index % rows])},
                             static_cast<double>(index) / pulses_per_second};
            }};
}

Scanner airborne_scanner(std::uint64_t pulses) {
    constexpr std::uint64_t lines = 3;
    constexpr double line_spacing = 105;
    constexpr double line_length = 420;
    constexpr double altitude = 270;
    constexpr double half_angle = 15 * degree;
    constexpr double speed = 50;
    constexpr double seconds_per_line = 60;  // with the turn
    const double per_line = static_cast<double>(pulses) / lines;
    const double swath = 2 * altitude * std::tan(half_angle);
    const std::uint64_t across = at_least(std::sqrt(per_line * swath / line_length));
    const std::uint64_t line_pulses = across * at_least(per_line / static_cast<double>(across));
    return {.max_range = 2 * altitude,
            .range_noise = 0.02,
            .max_returns = 5,
            .duration = lines * seconds_per_line,
            .pulses = lines * line_pulses,
            .pulse = [=](std::uint64_t index) {
                const std::uint64_t line = index / line_pulses;
                const double flown = line_length * middle(index % line_pulses, line_pulses);
                const double heading = line % 2 == 0 ? 1 : -1;
                const double time = seconds_per_line * static_cast<double>(line) + flown / speed;
                // Roll makes the swath's edges wander, and pitch bunches the scan lines.
                const Angle sideways(half_angle * (2 * middle(index % across, across) - 1) +
                                     0.7 * degree * std::sin(1.7 * time));
                const Angle pitch(0.5 * degree * std::sin(2.9 * time));
                const Vector3 origin{heading * (flown - line_length / 2),
                                     line_spacing * lines * (middle(line, lines) - 0.5), altitude};
                const Vector3 direction{heading * pitch.sin * sideways.cos, heading * sideways.sin,
                                        -pitch.cos * sideways.cos};
                return Pulse{{origin, direction}, time, static_cast<std::uint16_t>(line + 1)};
            }};
}

Scanner spinning_scanner(std::uint64_t pulses, std::uint64_t revolutions) {
    constexpr std::uint64_t beams = 64;
    constexpr double drive_length = 140;
    constexpr double top_speed = 10;
    constexpr double seconds_per_revolution = 0.1;
    const std::uint64_t firings = (pulses + beams * revolutions - 1) / (beams * revolutions);
    const double interval =
        std::max(seconds_per_revolution, drive_length / top_speed / static_cast<double>(revolutions));
    return {.max_range = 80,
            .range_noise = 0.015,
            .duration = interval * static_cast<double>(revolutions),
            .pulses = revolutions * firings * beams,
            .pulse = [=, elevations = fan(-25 * degree, 15 * degree, beams),
                      azimuths = fan(0, 2 * pi, firings)](std::uint64_t index) {
                const std::uint64_t revolution = index / (beams * firings);
                const std::uint64_t firing = index / beams % firings;
                const Vector3 origin{drive_length * (middle(revolution, revolutions) - 0.5), -1.6, 1.9};
                return Pulse{{origin, towards(azimuths[firing], elevations[index % beams])},
                             interval * static_cast<double>(revolution) +
                                 seconds_per_revolution * middle(firing, firings),
                             static_cast<std::uint16_t>(revolution % 65535 + 1)};
            }};
}

Scanner roof_scanner(std::uint64_t pulses, const Pose& pose, double time, std::uint16_t source) {
    constexpr std::uint64_t beams = 64;
    std::vector<Angle> elevations = fan(-24.6 * degree, -8.6 * degree, beams / 2);
    for (const Angle& upper : fan(-8.5 * degree, 2.2 * degree, beams / 2)) elevations.push_back(upper);
    const std::uint64_t firings = (pulses + beams - 1) / beams;
    return {
        .max_range = 80,
        .range_noise = 0.015,
        .pulses = firings * beams,
        .pulse = [=, turn = Pose{pose.rotation}, azimuths = fan(0, 2 * pi, firings)](std::uint64_t index) {
            const Vector3 direction = towards(azimuths[index / beams], elevations[index % beams]);
            return Pulse{{pose.translation, turn.apply(direction)}, time, source};
        }};
}

void check_range_noise(double factor) {
    constexpr double most = 100;
    if (!(factor >= 0 && factor <= most))
        fail(ErrorCode::invalid_argument, "simulate: range_noise is {}, but must be from 0 to {}", factor,
             most);
}

}  // namespace pointcl::survey
