#include "survey/tiling/balls.hpp"

#include <bit>
#include <numeric>

namespace pointcl::survey {
namespace {

constexpr std::size_t leaf_balls = 16;

}  // namespace

Balls::Balls(std::span<const Record> centres, std::span<const float> radii)
    : centres_(centres),
      radii_(radii),
      order_(centres.size()),
      nodes_(2 * std::bit_ceil(centres.size() / leaf_balls + 1)) {
    std::iota(order_.begin(), order_.end(), 0);
    arrange(order_);
    refit();
}

void Balls::arrange(Rows rows) {
    if (rows.size() <= leaf_balls) return;
    halve(rows, [&](std::uint32_t row) -> const Vector3& { return centres_[row].xyz; });
    arrange(rows.first(rows.size() / 2));
    arrange(rows.subspan(rows.size() / 2));
}

Balls::Node Balls::ball(std::uint32_t row) const {
    return {{centres_[row].xyz, centres_[row].xyz}, radii_[row]};
}

const Balls::Node& Balls::fit(std::size_t node, Rows rows) {
    Node& own = nodes_[node] = {};
    const auto add = [&](const Node& child) {
        grow(own.centres, child.centres);
        own.radius = std::max(own.radius, child.radius);
    };
    if (rows.size() <= leaf_balls) {
        for (const std::uint32_t row : rows) add(ball(row));
    } else {
        add(fit(2 * node, rows.first(rows.size() / 2)));
        add(fit(2 * node + 1, rows.subspan(rows.size() / 2)));
    }
    return own;
}

Box Balls::part_of(const Box& box) const {
    Box part = no_box;
    cover(1, order_, box, part);
    return part;
}

void Balls::cover(std::size_t node, std::span<const std::uint32_t> rows, const Box& box, Box& part) const {
    const auto within = [&](const Node& balls) {
        return intersection(box, padded(balls.centres, balls.radius));
    };
    const auto adds_to_part = [&](const Node& balls) {
        return squared_gap(balls.centres, box) <= balls.radius * balls.radius && !holds(part, within(balls));
    };
    if (!adds_to_part(nodes_[node])) return;
    if (rows.size() > leaf_balls) {
        cover(2 * node, rows.first(rows.size() / 2), box, part);
        cover(2 * node + 1, rows.subspan(rows.size() / 2), box, part);
        return;
    }
    for (const std::uint32_t row : rows) {
        if (adds_to_part(ball(row))) grow(part, within(ball(row)));
    }
}

}  // namespace pointcl::survey
