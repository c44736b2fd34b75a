#pragma once

#include <cstdint>
#include <string>
#include <vector>

/// Round numbers for axes, legends and scale bars, and how they are written.
namespace pointcl::survey {

struct Tick {
    double value = 0;
    std::string label;
};

/// The least of 1, 2 and 5 times a power of ten that is no smaller than `least`.
double round_step(double least);

/// The multiples of a round step from `low` to `high`.
std::vector<Tick> linear_ticks(double low, double high, double step);

/// Angles from `low` to `high` degrees, at least `least_step` apart, with the right angles among them.
std::vector<Tick> angle_ticks(double low, double high, double least_step);

/// Round values from `low` to `high`, each at least `least_ratio` times the one before.
std::vector<Tick> logarithmic_ticks(double low, double high, double least_ratio);

/// A value to three significant digits.
std::string value_label(double value);

/// A round length in km, m, cm or mm, or in the data's own units.
std::string length_label(double length, bool metres);

/// Such as "1 point" or "1,544,202 points".
std::string points_label(std::uint64_t count);

}  // namespace pointcl::survey
