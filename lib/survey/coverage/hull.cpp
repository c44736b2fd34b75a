#include "survey/coverage/hull.hpp"

#include <algorithm>
#include <ranges>

namespace pointcl::survey {
namespace {

double turn(const Vector2& from, const Vector2& to, const Vector2& position) {
    return (to[0] - from[0]) * (position[1] - from[1]) - (to[1] - from[1]) * (position[0] - from[0]);
}

Ring hull_of(const std::vector<Vector2>& sorted, bool with_edges) {
    Ring ring;
    const auto add_half = [&](const auto& positions) {
        const std::size_t start = ring.size();
        for (const Vector2& position : positions) {
            while (ring.size() >= start + 2) {
                const double left = turn(ring[ring.size() - 2], ring.back(), position);
                if (left > 0 || (left == 0 && with_edges)) break;
                ring.pop_back();
            }
            ring.push_back(position);
        }
        ring.pop_back();
    };
    if (sorted.size() < 2) return sorted;
    add_half(sorted);
    add_half(std::vector(sorted.rbegin(), sorted.rend()));
    return ring;
}

void sort_distinct(std::vector<Vector2>& positions) {
    std::ranges::sort(positions);
    positions.erase(std::ranges::unique(positions).begin(), positions.end());
}

/// The farthest positions in eight directions, anticlockwise.
Ring octagon_of(std::span<const Vector2> some, std::span<const Vector2> more) {
    std::array<double, 8> farthest{};
    farthest.fill(-std::numeric_limits<double>::infinity());
    Ring corners(8);
    for (const std::span<const Vector2> positions : {some, more}) {
        for (const auto& [x, y] : positions) {
            const std::array reach{x, x + y, y, y - x, -x, -x - y, -y, x - y};
            for (std::size_t i = 0; i < 8; ++i) {
                if (reach[i] > farthest[i]) [[unlikely]]
                    farthest[i] = reach[i], corners[i] = {x, y};
            }
        }
    }
    sort_distinct(corners);
    return hull_of(corners, false);
}

}  // namespace

void Hull::add(std::span<const Vector2> positions) {
    if (positions.empty()) return;
    const Ring octagon = octagon_of(rim_, positions);
    for (const Vector2& position : positions) {
        bool is_inside = octagon.size() > 2;
        for (std::size_t i = 0, last = octagon.size() - 1; i < octagon.size(); last = i++)
            is_inside &= turn(octagon[last], octagon[i], position) > 0;
        if (!is_inside) rim_.push_back(position);
    }
    sort_distinct(rim_);
    constexpr std::size_t most_on_edges = 1 << 14;  // with more, the factor is as good as 1
    rim_ = hull_of(rim_, true);
    const bool is_long = rim_.size() > most_on_edges;
    sort_distinct(rim_);
    if (is_long) sort_distinct(rim_ = corners());
}

Ring Hull::corners() const {
    return hull_of(rim_, false);
}

double Hull::area_factor(std::uint64_t points) const {
    const auto all = static_cast<double>(points), on_rim = static_cast<double>(rim_.size()),
               at_corners = static_cast<double>(corners().size());
    return all / std::max(1.0, all - at_corners - (on_rim - at_corners) / 2 + 1);
}

}  // namespace pointcl::survey
