#include "survey/picture/ticks.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace pointcl::survey {
namespace {

Tick value_tick(double value) {
    return {value, fmt::format("{:g}", value)};
}

/// Those of the mantissas times every `decades`-th power of ten that lie from `low` to `high`.
std::vector<Tick> in_decades(double low, double high, const std::vector<double>& mantissas, int decades) {
    std::vector<Tick> ticks;
    for (auto exponent = static_cast<int>(std::floor(std::log10(low))); exponent <= std::log10(high);
         ++exponent) {
        if (exponent % decades != 0) continue;
        for (const double mantissa : mantissas) {
            const double value = mantissa * std::pow(10.0, exponent);
            if (value >= low && value <= high) ticks.push_back(value_tick(value));
        }
    }
    return ticks;
}

}  // namespace

double round_step(double least) {
    const double power = std::pow(10.0, std::floor(std::log10(least)));
    for (const double mantissa : {1, 2, 5}) {
        if (mantissa * power >= least) return mantissa * power;
    }
    return 10 * power;
}

std::vector<Tick> linear_ticks(double low, double high, double step) {
    const auto last_digit = static_cast<int>(std::floor(std::log10(step) + 0.01));
    const bool plain = last_digit > -9 && std::max(std::abs(low), std::abs(high)) < 1e12;
    std::vector<Tick> ticks;
    for (auto multiple = std::llround(std::ceil(low / step)); static_cast<double>(multiple) * step <= high;
         ++multiple) {
        const double value = static_cast<double>(multiple) * step;
        ticks.push_back({value, plain ? fmt::format("{:.{}f}", value, std::max(0, -last_digit))
                                      : fmt::format("{:.13g}", value)});
    }
    return ticks;
}

std::vector<Tick> angle_ticks(double low, double high, double least_step) {
    double step = 90;
    for (const double finer : {45, 30, 15, 10, 5}) {
        if (finer >= least_step) step = finer;
    }
    std::vector<Tick> ticks = linear_ticks(low, high, step);
    for (Tick& tick : ticks) tick.label += "°";
    return ticks;
}

std::vector<Tick> logarithmic_ticks(double low, double high, double least_ratio) {
    const auto fits = [&](const std::vector<Tick>& ticks) {
        return std::ranges::adjacent_find(ticks, [&](const Tick& a, const Tick& b) {
                   return b.value < least_ratio * a.value;
               }) == ticks.end();
    };
    if (high < 4 * low) {
        std::vector<Tick> ticks = linear_ticks(low, high, round_step(high - high / least_ratio));
        for (Tick& tick : ticks) tick = value_tick(tick.value);
        if (ticks.size() >= 4) return ticks;
    }
    const std::vector<std::vector<double>> finest_first{
        {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}, {1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}};
    for (const std::vector<double>& mantissas : finest_first) {
        if (std::vector<Tick> ticks = in_decades(low, high, mantissas, 1); fits(ticks)) return ticks;
    }
    return in_decades(low, high, {1}, static_cast<int>(std::ceil(std::log10(least_ratio))));
}

std::string value_label(double value) {
    const double digit = std::pow(10.0, std::floor(std::log10(value)) - 2);
    return value_tick(std::round(value / digit) * digit).label;
}

std::string length_label(double length, bool metres) {
    if (!metres) return fmt::format("{:g} {}", length, length == 1 ? "unit" : "units");
    if (length >= 1000) return fmt::format("{:g} km", length / 1000);
    if (length >= 1) return fmt::format("{:g} m", length);
    if (length >= 0.01) return fmt::format("{:g} cm", length * 100);
    return fmt::format("{:g} mm", length * 1000);
}

std::string points_label(std::uint64_t count) {
    return fmt::format("{} {}", fmt::group_digits(count), count == 1 ? "point" : "points");
}

}  // namespace pointcl::survey
