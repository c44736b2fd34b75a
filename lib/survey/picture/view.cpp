#include "survey/picture/view.hpp"

#include <cmath>
#include <numbers>

namespace pointcl::survey {

std::optional<Sight> View::see_from_scanner(const Vector3& point) const {
    constexpr double degrees = 180 / std::numbers::pi;
    const auto [x, y, z] = ray_to(point);
    const double square = x * x + y * y + z * z;
    if (!std::isnormal(square)) return {};
    const double turn = std::atan2(x, y) * degrees;
    // The frame leaves out its right and top edges, and rounding must not carry a point onto them.
    constexpr double inward = 1 - 1e-12;
    return Sight{
        {inward * (turn < 0 ? turn + 360 : turn), inward * std::atan2(z, std::sqrt(x * x + y * y)) * degrees},
        static_cast<Depth>(std::floor(std::log2(square) * depths_per_doubling / 2))};
}

}  // namespace pointcl::survey
