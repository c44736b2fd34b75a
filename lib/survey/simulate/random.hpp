#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace pointcl::survey {

/// SplitMix64. Making one costs nothing, so every pulse has its own and no result depends on the order of
/// work. The distributions of <random> would differ between standard libraries.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    /// An independent stream for each key. This one does not advance.
    [[nodiscard]] Random fork(std::uint64_t key) const { return Random(mix(state_ ^ mix(key + increment))); }

    /// In [0, 1).
    double uniform() { return static_cast<double>(mix(state_ += increment) >> 11) * 0x1p-53; }

    double uniform(double low, double high) { return low + (high - low) * uniform(); }

    bool chance(double probability) { return uniform() < probability; }

    template <class Items>
    const auto& pick(const Items& items) {
        return items[static_cast<std::size_t>(uniform() * static_cast<double>(items.size()))];
    }

    double exponential() { return -std::log(1 - uniform()); }

    /// Standard normal, cut off at `normal_limit`.
    double normal() {
        const double radius = std::sqrt(2 * exponential());
        return std::clamp(radius * std::cos(2 * std::numbers::pi * uniform()), -normal_limit, normal_limit);
    }

    static constexpr double normal_limit = 4;

private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

    static std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    std::uint64_t state_;
};

}  // namespace pointcl::survey
