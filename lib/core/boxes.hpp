#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

#include <pointcl/cloud.hpp>

/// Boxes hold their faces. One whose min exceeds its max is empty.
namespace pointcl {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr Box no_box{{infinity, infinity, infinity}, {-infinity, -infinity, -infinity}};
inline constexpr Box all_space{no_box.max, no_box.min};

inline void grow(Box& box, const Box& other) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.min[axis] = std::min(box.min[axis], other.min[axis]);
        box.max[axis] = std::max(box.max[axis], other.max[axis]);
    }
}

inline void grow(Box& box, const Vector3& point) {
    grow(box, Box{point, point});
}

inline Box intersection(Box box, const Box& other) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.min[axis] = std::max(box.min[axis], other.min[axis]);
        box.max[axis] = std::min(box.max[axis], other.max[axis]);
    }
    return box;
}

inline Box padded(Box box, double margin) {
    for (std::size_t axis = 0; axis < 3; ++axis) box.min[axis] -= margin, box.max[axis] += margin;
    return box;
}

inline Box scaled(Box box, const Vector3& scale) {
    for (std::size_t axis = 0; axis < 3; ++axis) box.min[axis] *= scale[axis], box.max[axis] *= scale[axis];
    return box;
}

/// The same plan, at all heights.
inline Box column_of(Box box) {
    box.min[2] = -infinity, box.max[2] = infinity;
    return box;
}

inline bool is_empty(const Box& box) {
    return box.min[0] > box.max[0] || box.min[1] > box.max[1] || box.min[2] > box.max[2];
}

inline bool touch(const Box& one, const Box& other) {
    return !is_empty(intersection(one, other));
}

inline bool holds(const Box& box, const Box& inner) {
    bool inside = true;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        inside &= inner.min[axis] >= box.min[axis];
        inside &= inner.max[axis] <= box.max[axis];
    }
    return inside;
}

inline bool holds(const Box& box, const Vector3& point) {
    return holds(box, Box{point, point});
}

inline double squared_gap(const Box& one, const Box& other) {
    double sum = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double gap = std::max({0.0, one.min[axis] - other.max[axis], other.min[axis] - one.max[axis]});
        sum += gap * gap;
    }
    return sum;
}

inline double side(const Box& box, std::size_t axis) {
    return box.max[axis] - box.min[axis];
}

inline std::size_t longest_axis(const Box& box) {
    return std::ranges::max({0, 1, 2}, {}, [&](int axis) { return side(box, axis); });
}

/// The part up to and with `at`, and the rest.
inline std::array<Box, 2> cut(const Box& box, std::size_t axis, double at) {
    std::array<Box, 2> parts{box, box};
    parts[0].max[axis] = at;
    parts[1].min[axis] = std::nextafter(at, infinity);
    return parts;
}

template <class Range, class Position>
Box box_around(const Range& items, const Position& position) {
    Box box = no_box;
    for (const auto& item : items) grow(box, std::invoke(position, item));
    return box;
}

/// Orders items so that the lower half along their longest axis comes first. Returns that axis.
template <class Item, class Position>
std::size_t halve(std::span<Item> items, const Position& position) {
    const std::size_t axis = longest_axis(box_around(items, position));
    std::ranges::nth_element(items, items.begin() + std::ssize(items) / 2, {},
                             [&](const Item& item) { return std::invoke(position, item)[axis]; });
    return axis;
}

}  // namespace pointcl
