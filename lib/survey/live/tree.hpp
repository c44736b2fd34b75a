#pragma once

#include <bit>
#include <cstdint>
#include <future>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "survey/tiling/boxes.hpp"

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

    Mask stale = 0;
    Mask shown = 0;                ///< One point for each cell of the page's grid,
    int shown_rank = Plane::none;  ///< if this is that grid's rank.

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

using survey::squared_gap;

inline double squared_gap(const Box& box, const Vector3& point) {
    Vector3 nearest;
    for (std::size_t axis = 0; axis < 3; ++axis)
        nearest[axis] = std::min(std::max(point[axis], box.min[axis]), box.max[axis]);
    return squared_distance(nearest, point);
}

}  // namespace pointcl::survey::live
