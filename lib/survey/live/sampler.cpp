#include "survey/live/sampler.hpp"

#include "core/parallel.hpp"

namespace pointcl::survey::live {
namespace {

/// Decides between the points of a cell, without favouring a scan or a corner.
std::uint32_t lot_of(const SitePoint& point) {
    const std::uint32_t mixed = (point.row + point.scan * 0x85ebca6bU) * 0x9e3779b1U;
    return (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
}

class Grid {
public:
    explicit Grid(int rank) : rank_(rank) {
        for (int axis = 0; axis < 3; ++axis)
            cells_per_length_[axis] = std::exp2(-std::ceil((rank - 2 + axis) / 3.0));
    }

    [[nodiscard]] Sampler::Sample sample(Node& tree) const {
        Sampler::Sample sample{.cell = 1 / std::ranges::min(cells_per_length_)};
        collect(tree, sample, std::max<std::size_t>(1 << 16, tree.count / 16 / host_threads()));
        return sample;
    }

private:
    void collect(Node& node, Sampler::Sample& sample, std::size_t grain) const {
        if (!node.is_leaf()) prefetch_contents(node);
        if (node.is_leaf()) {
            if (std::exchange(node.shown_rank, rank_) != rank_) node.shown = choose(node);
            sample.picks.push_back({&node, node.shown});
            sample.size += std::popcount(node.shown);
        } else if (node.plane.rank < rank_) {  // it lies within one cell
            collect(node.low->count > node.high->count ? *node.low : *node.high, sample, grain);
        } else {
            const bool at_once = std::min(node.low->count, node.high->count) >= grain;
            Sampler::Sample high;
            do_both(
                at_once, [&] { collect(*node.low, sample, grain); },
                [&] { collect(*node.high, at_once ? high : sample, grain); });
            sample.picks.insert(sample.picks.end(), high.picks.begin(), high.picks.end());
            sample.size += high.size;
        }
    }

    [[nodiscard]] std::uint64_t cell_key(const Vector3& point) const {
        std::uint64_t key = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double cells = std::clamp(point[axis] * cells_per_length_[axis], -0x1p62, 0x1p62);
            const auto whole = static_cast<std::int64_t>(cells);
            key = (key + static_cast<std::uint64_t>(whole - (cells < static_cast<double>(whole)))) *
                  0x9e3779b97f4a7c15U;
        }
        return key;
    }

    [[nodiscard]] Mask choose(const Node& leaf) const {
        constexpr std::uint8_t vacant = UINT8_MAX;
        std::array<std::uint8_t, 256> winners;
        winners.fill(vacant);
        std::array<std::uint64_t, leaf_points> keys;
        Mask chosen = 0;
        for (std::size_t i = 0; i < leaf.count; ++i) {
            keys[i] = cell_key(leaf.points[i].xyz);
            auto slot = static_cast<std::uint8_t>(keys[i] >> 56);
            while (winners[slot] != vacant && keys[winners[slot]] != keys[i]) ++slot;
            if (winners[slot] != vacant) {
                if (lot_of(leaf.points[i]) >= lot_of(leaf.points[winners[slot]])) continue;
                chosen ^= Mask{1} << winners[slot];
            }
            winners[slot] = static_cast<std::uint8_t>(i);
            chosen |= Mask{1} << i;
        }
        return chosen;
    }

    int rank_;
    Vector3 cells_per_length_{};
};

}  // namespace

Sampler::Sample Sampler::sample(Node* tree) {
    Sample sample;
    if (!tree || tree->count <= budget_) {
        visit_leaves(tree, all_space, [&](const Node& leaf) { sample.picks.push_back({&leaf, leaf.all()}); });
        sample.size = tree ? tree->count : 0;
        return sample;
    }
    if (!rank_) rank_ = 3 * (std::ilogb(std::max(side(tree->box, longest_axis(tree->box)), 1e-9)) + 1);
    // Copies of a few points would fit the budget at any rank.
    constexpr int finest_rank = -3 * 30;
    // A rank at most doubles the cells.
    while (2 * (sample = Grid(*rank_).sample(*tree)).size <= budget_ && *rank_ > finest_rank)
        *rank_ -= 8 * sample.size <= budget_ ? 3 : 1;
    // The planes through zero divide every grid, which leaves up to 8 cells.
    constexpr std::size_t octants = 8;
    while (sample.size > std::max(budget_, octants)) sample = Grid(++*rank_).sample(*tree);
    return sample;
}

}  // namespace pointcl::survey::live
