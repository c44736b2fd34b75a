#include "survey/live/site.hpp"

#include <atomic>

#include "core/parallel.hpp"
#include "survey/live/piece.hpp"

namespace pointcl::survey::live {
namespace {

/// Where points came or went.
struct Change {
    Box box;
    const Node* leaf = nullptr;  ///< If they are its fresh points.

    [[nodiscard]] bool is_within(double squared, const Vector3& centre) const {
        if (squared_gap(box, centre) > squared) return false;
        if (!leaf) return true;
        for (Mask left = leaf->fresh; left != 0; left &= left - 1) {
            if (squared_distance(leaf->points[std::countr_zero(left)].xyz, centre) <= squared) return true;
        }
        return false;
    }
};

void list_touched_leaves(Node& node, std::vector<Node*>& leaves) {
    if (!node.touched) return;
    if (node.is_leaf()) return leaves.push_back(&node);
    prefetch_contents(node);
    list_touched_leaves(*node.low, leaves);
    list_touched_leaves(*node.high, leaves);
}

Change find_fresh_points(Node& leaf) {
    Change change{no_box, &leaf};
    for (std::size_t i = 0; i < leaf.count; ++i) leaf.fresh |= Mask{leaf.points[i].is_new()} << i;
    visit_bits(leaf.fresh, [&](std::size_t i) { grow(change.box, leaf.points[i].xyz); });
    leaf.stale = leaf.fresh;
    return change;
}

std::vector<Change> find_changes(Node& tree, const std::vector<Box>& gaps) {
    std::vector<Node*> leaves;
    list_touched_leaves(tree, leaves);
    std::vector<Change> changes(leaves.size());
    parallel_for(leaves.size(), 2048, [&](std::size_t begin, std::size_t end) {
        visit_ahead(std::span(leaves).subspan(begin, end - begin), std::identity(),
                    [&](Node* leaf) { changes[begin++] = find_fresh_points(*leaf); });
    });
    std::erase_if(changes, [](const Change& change) { return is_empty(change.box); });
    for (const Box& gap : gaps) changes.push_back({gap});
    // A heap of copies would otherwise cost its size squared.
    const auto copies = std::ranges::unique(changes, [](const Change& one, const Change& other) {
        return is_point(one.box) && holds(one.box, other.box);
    });
    changes.erase(copies.begin(), copies.end());
    return changes;
}

double squared_reach(float reach) {
    return reach_margin * reach_margin * reach * reach;
}

/// Marks the points that have a change within their reach. `changes` serves as a stack: those from `begin`
/// on met the node's parent. Lists of `grain` are worth a thread.
void mark_stale(Node& node, std::vector<const Change*>& changes, std::size_t begin, std::size_t grain) {
    if (node.is_leaf() && node.stale == node.all()) return;
    const std::size_t end = changes.size();
    for (std::size_t at = begin; at < end; ++at) {
        const Change* change = changes[at];
        if (are_within(change->box, node.box, reach_margin * node.reach)) changes.push_back(change);
    }
    const auto near = std::span(changes).subspan(end);
    if (near.empty()) return;
    prefetch_contents(node);
    if (node.is_leaf()) {
        for (const Change* change : near) {
            visit_bits(node.all() & ~node.stale, [&](std::size_t i) {
                const SitePoint& point = node.points[i];
                node.stale |= Mask{change->is_within(squared_reach(point.reach), point.xyz)} << i;
            });
        }
        node.touched |= node.stale != 0;
    } else {
        const bool at_once = std::min(node.low->count, node.high->count) >= grain;
        std::vector<const Change*> copy(near.begin(), at_once ? near.end() : near.begin());
        do_both(
            at_once, [&] { mark_stale(*node.low, changes, end, grain); },
            [&] { mark_stale(*node.high, at_once ? copy : changes, at_once ? 0 : end, grain); });
        node.touched |= node.low->touched || node.high->touched;
    }
    changes.resize(end);
}

void settle(Node& node) {
    if (!std::exchange(node.touched, false)) return;
    node.fresh = node.stale = 0;
    if (node.is_leaf()) return;
    prefetch_contents(node);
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
    gaps_.insert(gaps_.end(), gaps.begin(), gaps.end());
}

std::size_t Site::update(const Context& context) {
    const std::vector<Box> gaps = std::exchange(gaps_, {});
    if (!tree_) return 0;
    const std::vector<Change> changes = find_changes(*tree_, gaps);
    std::vector<const Change*> stack;
    stack.reserve(changes.size());
    for (const Change& change : changes) stack.push_back(&change);
    mark_stale(*tree_, stack, 0, std::max<std::size_t>(1 << 16, size() / 32 / host_threads()));

    std::vector<Node*> leaves;
    list_touched_leaves(*tree_, leaves);
    std::erase_if(leaves, [](const Node* leaf) { return leaf->stale == 0; });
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
    parallel_for(std::min(pieces_at_once, pieces.size()), 1, [&](std::size_t slot, std::size_t) {
        for (std::size_t at = next++; at < pieces.size(); at = next++)
            measure_piece(context, *tree_, pieces[at], k_, slot);
    });
    settle(*tree_);
    return total;
}

}  // namespace pointcl::survey::live
