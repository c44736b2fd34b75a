#include "survey/replay/surroundings.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pointcl::survey {
namespace {

/// So that an object stays sharp where its box has slipped off it.
constexpr double margin = 0.5;
constexpr std::size_t suspect_bits = 32;

}  // namespace

Surroundings::Surroundings(const std::vector<Detection>& boxes, const Vector3& origin)
    : suspects_(std::size_t{side} * side) {
    for (const Detection& box : boxes) {
        GrownBox grown{.cosine = std::cos(box.yaw), .sine = std::sin(box.yaw)};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            grown.centre[axis] = box.centre[axis] - origin[axis];
            grown.half[axis] = box.size[axis] / 2 + margin;
        }
        const auto cells_along = [&, radius = std::hypot(grown.half[0], grown.half[1])](std::size_t axis) {
            const int first = cell_of(std::clamp(grown.centre[axis] - radius, -reach, reach));
            const int last = cell_of(std::clamp(grown.centre[axis] + radius, -reach, reach));
            return std::pair(first, std::min(last, first + side - 1));
        };
        const auto [left, right] = cells_along(0);
        const auto [front, back] = cells_along(1);
        for (int row = front; row <= back; ++row) {
            for (int column = left; column <= right; ++column)
                suspects_[slot(column, row)] |= 1U << boxes_.size() % suspect_bits;
        }
        boxes_.push_back(grown);
    }
}

bool Surroundings::any_holds(std::uint32_t suspects, const Vector3& place) const {
    for (; suspects != 0; suspects &= suspects - 1) {
        for (std::size_t i = std::countr_zero(suspects); i < boxes_.size(); i += suspect_bits) {
            const auto& [centre, half, cosine, sine] = boxes_[i];
            const double x = place[0] - centre[0], y = place[1] - centre[1];
            if (std::abs(x * cosine + y * sine) <= half[0] && std::abs(y * cosine - x * sine) <= half[1] &&
                std::abs(place[2] - centre[2]) <= half[2])
                return true;
        }
    }
    return false;
}

}  // namespace pointcl::survey
