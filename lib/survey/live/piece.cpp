// The stale points go to the device with the points that lie within their likely reach. An answer stands if
// no other point of the site lies within the reach that was found.

#include "survey/live/piece.hpp"

#include <unordered_map>

#include <pointcl/density.hpp>
#include <pointcl/error.hpp>

#include "spatial/reach.hpp"
#include "survey/live/nearest.hpp"

namespace pointcl::survey::live {
namespace {

/// Within this many times its reach of the origin, a point is rounded by at most 0.1 % of the reach.
constexpr double reaches_from_origin = 16384;

/// The balls around a run of the piece's points.
struct Probe {
    Box centres;
    double radius;  ///< The greatest.
    std::size_t begin, end;
};

/// A little more than the reach of a leaf's typical point, judged from the leaf alone.
float likely_reach(const Node& leaf, std::size_t k) {
    const std::size_t rank = std::min(k, leaf.count - 1);
    if (rank == 0) return 0;
    double least = infinity;
    for (const std::size_t sample : {leaf.count / 3, 2 * leaf.count / 3}) {
        std::array<double, leaf_points> squares;
        for (std::size_t i = 0; i < leaf.count; ++i)
            squares[i] = squared_distance(leaf.points[i].xyz, leaf.points[sample].xyz);
        std::nth_element(squares.begin(), squares.begin() + rank, squares.begin() + leaf.count);
        least = std::min(least, squares[rank]);
    }
    return static_cast<float>(1.2 * std::sqrt(least * static_cast<double>(k) / static_cast<double>(rank)));
}

class Piece {
public:
    Piece(const Node& tree, std::span<Node* const> leaves, std::size_t k)
        : tree_(tree), leaves_(leaves), k_(k) {
        for (const Node* leaf : leaves) size_ += std::popcount(leaf->stale);
        xyz_.reserve(3 * size_);
        radii_.reserve(size_);
        taken_.reserve(2 * leaves.size());
        for (const Node* leaf : leaves) take_stale(*leaf);
        probe([&](const Node& leaf, Mask left, std::span<const Probe> near) { take_near(leaf, left, near); });
    }

    /// False if the piece is too wide for one origin.
    bool search(const Context& context) {
        density_.assign(size_, NAN);
        reach_.assign(size_, NAN);
        if (xyz_.size() <= k_) return true;
        const Index index = detail::recording_reach(Index(context, PointView(xyz_)));
        const std::size_t copies = count_duplicates(index);
        if (index.valid_points() - copies <= k_) return true;
        const int k = static_cast<int>(k_);
        density_ = density(index, {.k = k}).download<float>();
        if (copies > 0) density(index, {.k = k, .distinct = true});
        reach_ = detail::recorded_reach(index);

        std::size_t blurred = 0;
        for (std::size_t i = 0; i < size_; ++i) {
            const double farthest = reaches_from_origin * reach_[i];
            if (squared_distance(xyz_[i], index.origin()) <= farthest * farthest) continue;
            reach_[i] = NAN;
            ++blurred;
        }
        constexpr std::size_t worth_a_search = 2000;
        return blurred < std::max(worth_a_search, size_ / 16) || leaves_.size() == 1;
    }

    /// Forgets the answers that a point outside the piece could change.
    void check() {
        std::size_t begin = 0;
        for (const Node* leaf : leaves_) {
            const std::size_t end = begin + std::popcount(leaf->stale);
            for (std::size_t i = begin; i < end; ++i) radii_[i] = reach_[i] > radii_[i] ? reach_[i] : no_ball;
            add_probe(begin, end);
            begin = end;
        }
        probe(
            [&](const Node& leaf, Mask left, std::span<const Probe> near) { doubt_near(leaf, left, near); });
    }

    void store() {
        Straggler straggler(tree_, k_);
        std::size_t next = 0;
        for (Node* leaf : leaves_) {
            visit_bits(leaf->stale, [&](std::size_t i) {
                SitePoint& point = leaf->points[i];
                point.density = density_[next];
                point.reach = reach_[next++];
                if (!std::isfinite(point.reach)) straggler.measure(point);
            });
            leaf->reach = std::ranges::max(leaf->points, {}, &SitePoint::reach).reach;
        }
    }

private:
    static constexpr float no_ball = -1;

    void take_stale(const Node& leaf) {
        const std::size_t begin = xyz_.size();
        float likely = no_ball;
        visit_bits(leaf.stale, [&](std::size_t i) {
            const SitePoint& point = leaf.points[i];
            const bool is_known = !point.is_new() && std::isfinite(point.reach);
            if (!is_known && likely == no_ball) likely = likely_reach(leaf, k_);
            xyz_.push_back(point.xyz);
            radii_.push_back(is_known ? point.reach * static_cast<float>(reach_margin) : likely);
        });
        taken_[&leaf] = leaf.stale;
        add_probe(begin, xyz_.size());
    }

    void add_probe(std::size_t begin, std::size_t end) {
        Probe added{no_box, 0, begin, end};
        for (std::size_t i = begin; i < end; ++i) {
            if (radii_[i] == no_ball) continue;
            grow(added.centres, xyz_[i]);
            added.radius = std::max<double>(added.radius, radii_[i]);
        }
        if (is_empty(added.centres)) return;
        // A heap of copies would otherwise cost its size squared.
        if (Probe* last = probes_.empty() ? nullptr : &probes_.back();
            last && last->end == begin && is_point(last->centres) && holds(last->centres, added.centres)) {
            last->end = end;
            last->radius = std::max(last->radius, added.radius);
            return;
        }
        probes_.push_back(added);
    }

    /// Calls `use` for each leaf that the probes meet and that has points left out of the piece.
    template <class Use>
    void probe(const Use& use) {
        descend(tree_, 0, probes_.size(), use);
        probes_.clear();
    }

    /// `probes_` serves as a stack: those in [begin, end) met the node's parent.
    template <class Use>
    void descend(const Node& node, std::size_t begin, std::size_t end, const Use& use) {
        Mask left = 0;
        if (node.is_leaf()) {
            const auto found = taken_.find(&node);
            left = node.all() & ~(found == taken_.end() ? 0 : found->second);
            if (left == 0) return;
        }
        const std::size_t first = probes_.size();
        const double width = side(node.box, longest_axis(node.box));
        for (std::size_t at = begin; at < end; ++at) {
            const Probe probe = probes_[at];
            if (squared_gap(probe.centres, node.box) > probe.radius * probe.radius) continue;
            if (probe.radius <= width || is_point(probe.centres)) {
                probes_.push_back(probe);
                continue;
            }
            // One stray's wide ball must not widen the others, which would take in whole dense areas.
            for (std::size_t i = probe.begin; i < probe.end; ++i) {
                if (meets(i, node.box)) probes_.push_back({{xyz_[i], xyz_[i]}, radii_[i], i, i + 1});
            }
        }
        const std::size_t last = probes_.size();
        if (first == last) return;
        if (node.is_leaf()) {
            use(node, left, std::span(probes_).subspan(first));
        } else {
            descend(*node.low, first, last, use);
            descend(*node.high, first, last, use);
        }
        probes_.resize(first);
    }

    [[nodiscard]] bool meets(std::size_t ball, const Box& box) const {
        const double radius = radii_[ball];
        return radius >= 0 && squared_gap(box, xyz_[ball]) <= radius * radius;
    }

    void take_near(const Node& leaf, Mask left, std::span<const Probe> near) {
        Mask found = 0;
        for (const Probe& probe : near) {
            const double squared = probe.radius * probe.radius;
            visit_bits(left & ~found, [&](std::size_t i) {
                found |= Mask{squared_gap(probe.centres, leaf.points[i].xyz) <= squared} << i;
            });
        }
        if (found == 0) return;
        visit_bits(found, [&](std::size_t i) { xyz_.push_back(leaf.points[i].xyz); });
        taken_[&leaf] |= found;
    }

    void doubt_near(const Node& leaf, Mask left, std::span<const Probe> near) {
        for (const Probe& probe : near) {
            for (std::size_t ball = probe.begin; ball < probe.end; ++ball) {
                if (!meets(ball, leaf.box)) continue;
                const double squared = static_cast<double>(radii_[ball]) * radii_[ball];
                bool is_missed = false;
                visit_bits(left, [&](std::size_t i) {
                    is_missed |= squared_distance(leaf.points[i].xyz, xyz_[ball]) < squared;
                });
                if (is_missed) reach_[ball] = NAN, radii_[ball] = no_ball;
            }
        }
    }

    const Node& tree_;
    std::span<Node* const> leaves_;
    std::size_t k_;
    std::size_t size_ = 0;      ///< The stale points.
    std::vector<Vector3> xyz_;  ///< Those, and then the points around them.
    std::vector<float> radii_;
    std::vector<float> density_;
    std::vector<float> reach_;  ///< NaN where the device's answer does not stand.
    std::vector<Probe> probes_;
    std::unordered_map<const Node*, Mask> taken_;
};

}  // namespace

void measure_piece(const Context& context, const Node& tree, std::span<Node* const> leaves, int k) {
    try {
        Piece piece(tree, leaves, k);
        if (piece.search(context)) {
            piece.check();
            return piece.store();
        }
    } catch (const Error& error) {
        if (error.code() != ErrorCode::out_of_memory || leaves.size() == 1) throw;
    }
    measure_piece(context, tree, leaves.first(leaves.size() / 2), k);
    measure_piece(context, tree, leaves.subspan(leaves.size() / 2), k);
}

}  // namespace pointcl::survey::live
