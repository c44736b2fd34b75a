#pragma once

#include <bit>
#include <cstdint>
#include <future>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "core/boxes.hpp"

/// The points of all scans in one tree. It is cut at multiples of powers of two, so its shape depends on the
/// points and not on their order, and it never needs balancing.
namespace pointcl::survey::live {

struct SitePoint {
    Vector3 xyz;  ///< As lengths.
    std::uint32_t scan;
    std::uint32_t row;
    float density;
    float reach;  ///< The distance to its k-th distinct neighbour; infinity if it has fewer.

    static constexpr float unmeasured = -1;
    [[nodiscard]] bool is_new() const { return reach < 0; }
};

/// A bit for each point of a leaf.
using Mask = std::uint64_t;
inline constexpr std::size_t leaf_points = 64;
inline constexpr std::size_t pieces_at_once = 3;

struct Plane {
    static constexpr int none = std::numeric_limits<int>::min();
    int rank = none;  ///< 3 e + 2 - axis, where `at` is an odd multiple of 2^e.
    int axis = 0;
    double at = 0;  ///< The first coordinate of the high side.
};

/// The plane of the highest rank that cuts the box; none if the box is a point.
Plane roundest_plane(const Box& box);

struct Node {
    Box box = no_box;
    float reach = 0;       ///< The greatest of its points.
    bool touched = false;  ///< It holds points that are to be measured.
    std::unique_ptr<Node> low, high;
    std::vector<SitePoint> points;  ///< In a leaf.
    std::size_t count = 0;
    Plane plane;  ///< None in a leaf, and between copies of one point.

    Mask fresh = 0;                                    ///< Its new points, during an update.
    Mask stale = 0;                                    ///< Those, and the others that are to be measured.
    mutable std::array<Mask, pieces_at_once> taken{};  ///< The points that each piece in work holds.
    Mask shown = 0;                                    ///< One point for each cell of the page's grid,
    int shown_rank = Plane::none;                      ///< if this is that grid's rank.

    [[nodiscard]] bool is_leaf() const { return !low; }
    [[nodiscard]] Mask all() const { return ~Mask{0} >> (leaf_points - count); }

    /// Takes its box, reach and count from its points or children.
    void refit();
};

/// A null tree is empty, and no node is. The points are left in any order.
void insert(std::unique_ptr<Node>& tree, std::span<SitePoint> points);

/// Takes out a scan, which lies within `bounds`. Returns small boxes around where its points were.
std::vector<Box> erase(std::unique_ptr<Node>& tree, std::uint32_t scan, const Box& bounds);

/// Calls `use` for the leaves that touch a box, in order.
template <class Use>
void visit_leaves(const Node* node, const Box& box, const Use& use) {
    if (!node || !touch(node->box, box)) return;
    if (node->is_leaf()) return use(*node);
    visit_leaves(node->low.get(), box, use);
    visit_leaves(node->high.get(), box, use);
}

/// A walk of the tree mostly waits for memory, unless it asks ahead.
inline void prefetch(const void* first, std::size_t bytes) {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; at < bytes; at += cache_line)
        __builtin_prefetch(static_cast<const char*>(first) + at);
}

inline void prefetch_contents(const Node& node) {
    if (node.is_leaf()) return prefetch(node.points.data(), node.count * sizeof(SitePoint));
    prefetch(node.low.get(), sizeof(Node));
    prefetch(node.high.get(), sizeof(Node));
}

/// Calls `use` for each item, while the leaves of the next ones are fetched.
template <class Items, class LeafOf, class Use>
void visit_ahead(const Items& items, const LeafOf& leaf_of, const Use& use) {
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (i + 4 < items.size()) prefetch(std::invoke(leaf_of, items[i + 4]), sizeof(Node));
        if (i + 2 < items.size()) prefetch_contents(*std::invoke(leaf_of, items[i + 2]));
        use(items[i]);
    }
}

template <class Use>
void visit_bits(Mask mask, const Use& use) {
    for (; mask != 0; mask &= mask - 1) use(static_cast<std::size_t>(std::countr_zero(mask)));
}

template <class One, class Other>
void do_both(bool at_once, const One& one, const Other& other) {
    if (!at_once) return one(), other();
    auto second = std::async(std::launch::async, other);
    one();
    second.get();
}

inline bool is_point(const Box& box) {
    return box.min == box.max;
}

inline double squared_distance(const Vector3& one, const Vector3& other) {
    const double x = one[0] - other[0], y = one[1] - other[1], z = one[2] - other[2];
    return x * x + y * y + z * z;
}

/// Whether two boxes are at most that far apart. It has no branch, since none could be foreseen.
inline bool are_within(const Box& one, const Box& other, double distance) {
    double sum = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double gap = std::max(one.min[axis] - other.max[axis], other.min[axis] - one.max[axis]);
        sum += (gap + std::abs(gap)) * (gap + std::abs(gap));
    }
    return sum <= 4 * distance * distance;
}

inline double squared_gap(const Box& box, const Vector3& point) {
    Vector3 nearest;
    for (std::size_t axis = 0; axis < 3; ++axis)
        nearest[axis] = std::min(std::max(point[axis], box.min[axis]), box.max[axis]);
    return squared_distance(nearest, point);
}

}  // namespace pointcl::survey::live
