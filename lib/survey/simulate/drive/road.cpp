#include "survey/simulate/drive/road.hpp"

#include <cmath>
#include <numbers>

namespace pointcl::survey {

std::uint32_t Slot::instance() const {
    constexpr std::uint32_t rows = 16;
    static_assert(static_cast<std::uint32_t>(Row::count) < rows);
    const auto folded = static_cast<std::uint32_t>(number < 0 ? -2 * number - 1 : 2 * number);
    return folded * rows + static_cast<std::uint32_t>(row) + 1;
}

Road::Road(Random random) : random_(random) {
    for (double& phase : phases_) phase = random.uniform(0, 2 * std::numbers::pi);
}

// The tightest bend has a radius of 114 m, which the gaps between neighbouring things allow for.
Road::Course Road::course(double x) const {
    const double wide = x / 70 + phases_[0];
    const double tight = x / 28 + phases_[1];
    return {18 * std::sin(wide) + 4 * std::sin(tight), 18 * std::cos(wide) / 70 + 4 * std::cos(tight) / 28};
}

Place Road::place(double along, double across, double turn) const {
    const auto [y, slope] = course(along);
    const double yaw = std::atan(slope);
    return {along - across * std::sin(yaw), y + across * std::cos(yaw), yaw + turn};
}

double Road::height(double x, double y) const {
    return 1.1 * std::sin(x / 75 + phases_[2]) + 0.2 * std::sin(y / 23 + x / 41 + phases_[3]);
}

Material Road::cover(double x, double y) const {
    const auto [middle, slope] = course(x);
    const double across = std::abs(y - middle) / std::sqrt(1 + slope * slope);
    if (across > strip::furniture) return {Label::ground, 0.35};
    const bool is_paint = std::abs(across - strip::lane_width / 2) < 0.08 && x - 6 * std::floor(x / 6) < 3;
    return {Label::road, is_paint ? 0.8 : 0.12};
}

Random Road::random_of(const Slot& slot) const {
    return random_.fork(static_cast<std::uint64_t>(slot.row)).fork(static_cast<std::uint64_t>(slot.number));
}

bool Road::is_crossing(std::int64_t bay) const {
    return random_of({Row::crossers, bay}).fork(0).chance(0.14);
}

}  // namespace pointcl::survey
