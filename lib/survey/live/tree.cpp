#include "survey/live/tree.hpp"

#include "core/parallel.hpp"

namespace pointcl::survey::live {
namespace {

using Tree = std::unique_ptr<Node>;
using Batch = std::span<SitePoint>;

/// The multiple of the greatest power of two in (low, high].
Plane roundest_between(double low, double high, int axis) {
    constexpr int fraction_bits = 52, bias = 1023, above_all = 2000;
    const auto plane = [axis](int exponent, double at) { return Plane{3 * exponent + 2 - axis, axis, at}; };
    if (low < 0 && high >= 0) return plane(above_all, 0);
    const auto bits_of = [](double value) { return std::bit_cast<std::uint64_t>(std::abs(value)); };
    const bool negative = high < 0;
    const std::uint64_t below = negative ? bits_of(high) - 1 : bits_of(low);
    const std::uint64_t top = negative ? bits_of(low) - 1 : bits_of(high);
    const int zeros = std::min(63 - std::countl_zero(below ^ top), fraction_bits);
    const auto at = std::bit_cast<double>(top >> zeros << zeros);
    const int exponent = std::max(1, static_cast<int>(top >> fraction_bits)) - bias;
    return plane(exponent - fraction_bits + zeros, negative ? -at : at);
}

Box box_of(Batch points) {
    return box_around(points, &SitePoint::xyz);
}

std::array<Batch, 2> partition(Batch points, const Plane& plane) {
    const auto high = std::ranges::partition(
        points, [axis = plane.axis, at = plane.at](const SitePoint& point) { return point.xyz[axis] < at; });
    return {points.first(points.size() - high.size()), points.last(high.size())};
}

void append(Tree& leaf, Batch points) {
    if (points.empty()) return;
    if (!leaf) leaf = std::make_unique<Node>();
    leaf->points.reserve(leaf->count + points.size());
    leaf->points.insert(leaf->points.end(), points.begin(), points.end());
    leaf->count = leaf->points.size();
    grow(leaf->box, box_of(points));
    for (const SitePoint& point : points) leaf->reach = std::max(leaf->reach, point.reach);
    leaf->shown_rank = Plane::none;
    leaf->touched = true;
}

/// Makes the tree a node with that plane, whose children may be null for now.
void cut_at(Tree& tree, const Plane& plane) {
    if (tree && !tree->is_leaf() && plane.rank == tree->plane.rank && plane.rank != Plane::none) return;
    Tree old = std::exchange(tree, std::make_unique<Node>());
    tree->plane = plane;
    if (!old) return;
    if (plane.rank == Plane::none || old->box.max[plane.axis] < plane.at) {
        tree->low = std::move(old);
    } else if (old->box.min[plane.axis] >= plane.at) {
        tree->high = std::move(old);
    } else {
        const auto [low, high] = partition(old->points, plane);
        append(tree->low, low);
        append(tree->high, high);
    }
}

/// Mends a node whose children have changed.
void close(Tree& tree) {
    if (!tree->low || !tree->high) {
        tree = Tree(std::move(tree->low ? tree->low : tree->high));
        return;
    }
    tree->refit();
    tree->touched = tree->low->touched || tree->high->touched;
}

/// `bounds` holds the points, and may be loose. Parts of `grain` points are worth a thread.
void insert(Tree& tree, Batch points, const Box& bounds, std::size_t grain) {
    if (points.empty()) return;
    if (!tree ? points.size() <= leaf_points : tree->is_leaf() && tree->count + points.size() <= leaf_points)
        return append(tree, points);
    Box all = bounds;
    if (tree) grow(all, tree->box);
    const Plane plane = roundest_plane(all);
    const std::size_t half = tree ? 0 : points.size() / 2;
    cut_at(tree, plane);

    std::array parts{points.first(half), points.subspan(half)};
    std::array boxes{bounds, bounds};
    if (plane.rank != Plane::none) {
        const double last_low = std::nextafter(plane.at, -infinity);
        if (bounds.max[plane.axis] < plane.at) {
            parts = {points, {}};
        } else if (bounds.min[plane.axis] >= plane.at) {
            parts = {Batch(), points};
        } else {
            parts = partition(points, plane);
            boxes[0].max[plane.axis] = last_low;
            boxes[1].min[plane.axis] = plane.at;
            if (parts[0].empty() || parts[1].empty()) boxes.fill(box_of(points));
        }
    }
    do_both(
        std::min(parts[0].size(), parts[1].size()) >= grain,
        [&] { insert(tree->low, parts[0], boxes[0], grain); },
        [&] { insert(tree->high, parts[1], boxes[1], grain); });
    close(tree);
}

void erase(Tree& tree, std::uint32_t scan, const Box& bounds, std::vector<Box>& gaps) {
    if (!tree || !touch(tree->box, bounds)) return;
    if (!tree->is_leaf()) {
        erase(tree->low, scan, bounds, gaps);
        erase(tree->high, scan, bounds, gaps);
        if (tree->low && tree->high && tree->low->is_leaf() && tree->high->is_leaf() &&
            tree->low->count + tree->high->count <= leaf_points) {
            append(tree->low, std::exchange(tree->high, {})->points);
        }
        return close(tree);
    }
    Box gap = no_box;
    std::erase_if(tree->points, [&](const SitePoint& point) {
        if (point.scan == scan) grow(gap, point.xyz);
        return point.scan == scan;
    });
    if (is_empty(gap)) return;
    gaps.push_back(gap);
    if (tree->points.empty()) return tree.reset();
    tree->points.shrink_to_fit();
    tree->shown_rank = Plane::none;
    tree->refit();
}

}  // namespace

Plane roundest_plane(const Box& box) {
    Plane best;
    for (int axis = 0; axis < 3; ++axis) {
        if (box.min[axis] == box.max[axis]) continue;
        const Plane plane = roundest_between(box.min[axis], box.max[axis], axis);
        if (plane.rank > best.rank) best = plane;
    }
    return best;
}

void Node::refit() {
    if (is_leaf()) {
        box = box_of(points);
        count = points.size();
        reach = 0;
        for (const SitePoint& point : points) reach = std::max(reach, point.reach);
        return;
    }
    box = low->box;
    grow(box, high->box);
    count = low->count + high->count;
    reach = std::max(low->reach, high->reach);
}

void insert(Tree& tree, Batch points) {
    insert(tree, points, box_of(points), std::max<std::size_t>(8192, points.size() / 16 / host_threads()));
}

std::vector<Box> erase(Tree& tree, std::uint32_t scan, const Box& bounds) {
    std::vector<Box> gaps;
    erase(tree, scan, bounds, gaps);
    return gaps;
}

}  // namespace pointcl::survey::live
