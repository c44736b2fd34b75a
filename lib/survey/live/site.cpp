#include "survey/live/site.hpp"

#include <atomic>

#include "core/parallel.hpp"
#include "survey/live/piece.hpp"

namespace pointcl::survey::live {
namespace {

void find_new_points(Node& node, std::vector<Box>& changes) {
    if (!node.touched) return;
    if (!node.is_leaf()) {
        find_new_points(*node.low, changes);
        return find_new_points(*node.high, changes);
    }
    Box box = no_box;
    for (std::size_t i = 0; i < node.count; ++i) {
        if (!node.points[i].is_new()) continue;
        grow(box, node.points[i].xyz);
        node.stale |= Mask{1} << i;
    }
    if (!is_empty(box)) changes.push_back(box);
}

double squared_reach(float reach) {
    return reach_margin * reach_margin * reach * reach;
}

/// Marks the points that have a change within their reach. `changes` serves as a stack: those from `begin`
/// on met the node's parent. Lists of `grain` are worth a thread.
void mark_stale(Node& node, std::vector<const Box*>& changes, std::size_t begin, std::size_t grain) {
    if (node.is_leaf() && node.stale == node.all()) return;
    const std::size_t end = changes.size();
    const double squared = squared_reach(node.reach);
    for (std::size_t at = begin; at < end; ++at) {
        const Box* change = changes[at];
        if (squared_gap(*change, node.box) <= squared) changes.push_back(change);
    }
    const auto near = std::span(changes).subspan(end);
    if (near.empty()) return;
    if (node.is_leaf()) {
        for (const Box* change : near) {
            visit_bits(node.all() & ~node.stale, [&](std::size_t i) {
                const SitePoint& point = node.points[i];
                node.stale |= Mask{squared_gap(*change, point.xyz) <= squared_reach(point.reach)} << i;
            });
        }
        node.touched |= node.stale != 0;
    } else {
        const bool at_once = std::min(node.low->count, node.high->count) >= grain;
        std::vector<const Box*> copy(near.begin(), at_once ? near.end() : near.begin());
        do_both(
            at_once, [&] { mark_stale(*node.low, changes, end, grain); },
            [&] { mark_stale(*node.high, at_once ? copy : changes, at_once ? 0 : end, grain); });
        node.touched |= node.low->touched || node.high->touched;
    }
    changes.resize(end);
}

void list_stale_leaves(Node& node, std::vector<Node*>& leaves) {
    if (!node.touched) return;
    if (node.stale != 0) leaves.push_back(&node);
    if (node.is_leaf()) return;
    list_stale_leaves(*node.low, leaves);
    list_stale_leaves(*node.high, leaves);
}

void settle(Node& node) {
    if (!std::exchange(node.touched, false)) return;
    node.stale = 0;
    if (node.is_leaf()) return;
    settle(*node.low);
    settle(*node.high);
    node.refit();
}

}  // namespace

std::size_t Site::add(std::uint32_t scan, const PointView& points, const Pose& pose) {
    constexpr std::size_t batch_points = 1 << 20;
    Box& bounds = bounds_.emplace(scan, no_box).first->second;
    const std::size_t before = size();
    std::vector<SitePoint> batch;
    batch.reserve(std::min(batch_points, points.size()));
    for (std::uint32_t row = 0; row < points.size(); ++row) {
        if (const Vector3 point = pose.apply(points[row]); is_usable(point)) {
            batch.push_back({point, scan, row, NAN, SitePoint::unmeasured});
            grow(bounds, point);
        }
        if (batch.size() < batch_points && row + 1 < points.size()) continue;
        insert(tree_, batch);
        batch.clear();
    }
    return size() - before;
}

void Site::remove(std::uint32_t scan) {
    const auto entry = bounds_.extract(scan);
    if (!entry) return;
    const std::vector<Box> gaps = erase(tree_, scan, entry.mapped());
    changes_.insert(changes_.end(), gaps.begin(), gaps.end());
}

std::size_t Site::update(const Context& context) {
    std::vector<Box> changes = std::exchange(changes_, {});
    if (!tree_) return 0;
    find_new_points(*tree_, changes);
    const auto copies = std::ranges::unique(changes, [](const Box& one, const Box& other) {
        return one.min == other.min && one.max == other.max;
    });
    changes.erase(copies.begin(), copies.end());
    std::vector<const Box*> stack;
    stack.reserve(changes.size());
    for (const Box& change : changes) stack.push_back(&change);
    mark_stale(*tree_, stack, 0, std::max<std::size_t>(1 << 16, size() / 32 / host_threads()));

    std::vector<Node*> leaves;
    list_stale_leaves(*tree_, leaves);
    std::vector<std::span<Node* const>> pieces;
    std::size_t total = 0;
    for (std::size_t begin = 0, end = 0; begin < leaves.size(); begin = end) {
        std::size_t points = 0;
        while (end < leaves.size() && points < piece_points_) points += std::popcount(leaves[end++]->stale);
        pieces.push_back(std::span(leaves).subspan(begin, end - begin));
        total += points;
    }
    // While one piece is on the device, others are gathered and stored.
    std::atomic<std::size_t> next = 0;
    parallel_for(std::min(pieces_at_once, pieces.size()), 1, [&](std::size_t, std::size_t) {
        for (std::size_t at = next++; at < pieces.size(); at = next++)
            measure_piece(context, *tree_, pieces[at], k_);
    });
    settle(*tree_);
    return total;
}

}  // namespace pointcl::survey::live
