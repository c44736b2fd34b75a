// The stale points go to the device with the points that lie within their likely reach. An answer stands if
// no other point of the site lies within the reach that was found.

#include "survey/live/piece.hpp"

#include <numeric>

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

/// A leaf, and a run of the probes that meet it.
struct Meeting {
    const Node* leaf;
    std::size_t first, count;
};

/// How far around a leaf's new points to look, judged from the leaf alone. It is short of their usual reach,
/// since the box around them covers the rest for all but the outermost.
float likely_reach(const Node& leaf, std::size_t k) {
    double least = infinity;
    for (const std::size_t sample : {leaf.count / 3, 2 * leaf.count / 3}) {
        std::array<double, leaf_points> squares;
        std::size_t others = 0;
        for (const SitePoint& point : leaf.points) {
            squares[others] = squared_distance(point.xyz, leaf.points[sample].xyz);
            others += squares[others] > 0;
        }
        const std::size_t rank = std::min(k, others);
        if (rank == 0) return 0;
        std::nth_element(squares.begin(), squares.begin() + rank - 1, squares.begin() + others);
        least = std::min(least, squares[rank - 1] * static_cast<double>(k) / static_cast<double>(rank));
    }
    return static_cast<float>(0.8 * std::sqrt(least));
}

class Piece {
public:
    Piece(const Node& tree, std::span<Node* const> leaves, std::size_t k, std::size_t slot)
        : tree_(tree), leaves_(leaves), k_(k), slot_(slot) {
        for (const Node* leaf : leaves) size_ += std::popcount(leaf->stale);
        xyz_.reserve(3 * size_);
        radii_.reserve(size_);
        visit_ahead(leaves, std::identity(), [&](const Node* leaf) { take_stale(*leaf); });
        probe([&](const Node& leaf, std::span<const Probe> near) { take_near(leaf, near); });
    }

    Piece(const Piece&) = delete;
    Piece& operator=(const Piece&) = delete;

    ~Piece() {
        for (const Node* leaf : taken_from_) leaf->taken[slot_] = 0;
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
        probe([&](const Node& leaf, std::span<const Probe> near) { doubt_near(leaf, near); });
    }

    void store() {
        Straggler straggler(tree_, k_);
        std::size_t next = 0;
        visit_ahead(leaves_, std::identity(), [&](Node* leaf) {
            visit_bits(leaf->stale, [&](std::size_t i) {
                SitePoint& point = leaf->points[i];
                point.density = density_[next];
                point.reach = reach_[next++];
                if (!std::isfinite(point.reach)) straggler.measure(point);
            });
            leaf->reach = std::ranges::max(leaf->points, {}, &SitePoint::reach).reach;
        });
    }

private:
    static constexpr float no_ball = -1;

    [[nodiscard]] Mask left_in(const Node& leaf) const { return leaf.all() & ~leaf.taken[slot_]; }

    void note_taken(const Node& leaf, Mask points) {
        if (leaf.taken[slot_] == 0) taken_from_.push_back(&leaf);
        leaf.taken[slot_] |= points;
    }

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
        note_taken(leaf, leaf.stale);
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
        stack_.resize(probes_.size());
        std::iota(stack_.begin(), stack_.end(), 0);
        descend(tree_, 0, probes_.size());
        visit_ahead(meetings_, &Meeting::leaf, [&](const Meeting& meeting) {
            use(*meeting.leaf, std::span(met_).subspan(meeting.first, meeting.count));
        });
        probes_.clear();
        meetings_.clear();
        met_.clear();
    }

    /// The probes in [begin, end) of the stack met the node's parent. What lies above them is free.
    void descend(const Node& node, std::size_t begin, std::size_t end) {
        if (node.is_leaf() && left_in(node) == 0) return;
        if (!node.is_leaf()) prefetch_contents(node);
        stack_.resize(std::max(stack_.size(), 2 * end - begin));
        std::size_t top = end;
        double widest = 0;
        for (std::size_t at = begin; at < end; ++at) {
            const Probe& probe = probes_[stack_[top] = stack_[at]];
            top += are_within(probe.centres, node.box, probe.radius);
            widest = std::max(widest, probe.radius);
        }
        if (top == end) return;
        if (node.is_leaf()) {
            meetings_.push_back({&node, met_.size(), top - end});
            for (std::size_t at = end; at < top; ++at) met_.push_back(probes_[stack_[at]]);
            return;
        }
        const std::size_t known = probes_.size();
        const double width = side(node.box, longest_axis(node.box));
        const std::size_t first = widest > width ? top : end;
        if (widest > width) top = split_wide_probes(end, top, node.box, width);
        descend(*node.low, first, top);
        descend(*node.high, first, top);
        probes_.resize(known);
    }

    /// One stray's wide ball must not widen the others, which would take in whole dense areas. Puts the
    /// result above `end` on the stack, and returns the new top.
    std::size_t split_wide_probes(std::size_t begin, std::size_t end, const Box& box, double width) {
        stack_.resize(end);
        for (std::size_t at = begin; at < end; ++at) {
            const Probe probe = probes_[stack_[at]];
            if (probe.radius <= width || is_point(probe.centres)) {
                stack_.push_back(stack_[at]);
                continue;
            }
            for (std::size_t i = probe.begin; i < probe.end; ++i) {
                if (!meets(i, box)) continue;
                stack_.push_back(probes_.size());
                probes_.push_back({{xyz_[i], xyz_[i]}, radii_[i], i, i + 1});
            }
        }
        return stack_.size();
    }

    [[nodiscard]] bool meets(std::size_t ball, const Box& box) const {
        const double radius = radii_[ball];
        return radius >= 0 && squared_gap(box, xyz_[ball]) <= radius * radius;
    }

    void take_near(const Node& leaf, std::span<const Probe> near) {
        // In float32 and by axis, for the vector units. The margin covers the rounding.
        std::array<std::array<float, leaf_points>, 3> offsets{};
        std::array<std::uint8_t, leaf_points> rows;
        std::size_t count = 0;
        visit_bits(left_in(leaf), [&](std::size_t i) {
            for (std::size_t axis = 0; axis < 3; ++axis)
                offsets[axis][count] = static_cast<float>(leaf.points[i].xyz[axis] - leaf.box.min[axis]);
            rows[count++] = static_cast<std::uint8_t>(i);
        });
        const double width = side(leaf.box, longest_axis(leaf.box));
        std::array<std::int32_t, leaf_points> is_near{};
        for (const Probe& probe : near) {
            std::array<float, 3> low, high;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                low[axis] = static_cast<float>(probe.centres.min[axis] - leaf.box.min[axis]);
                high[axis] = static_cast<float>(probe.centres.max[axis] - leaf.box.min[axis]);
            }
            const auto radius = static_cast<float>(probe.radius + 1e-6 * (probe.radius + width));
            for (std::size_t i = 0; i < (count + 3) / 4 * 4; ++i) {
                float squared = 0;
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    const float own = offsets[axis][i], raised = own > low[axis] ? own : low[axis];
                    const float gap = own - (raised < high[axis] ? raised : high[axis]);
                    squared += gap * gap;
                }
                is_near[i] |= squared <= radius * radius ? -1 : 0;
            }
        }
        Mask found = 0;
        for (std::size_t i = 0; i < count; ++i) found |= Mask{is_near[i] != 0} << rows[i];
        if (found == 0) return;
        visit_bits(found, [&](std::size_t i) { xyz_.push_back(leaf.points[i].xyz); });
        note_taken(leaf, found);
    }

    void doubt_near(const Node& leaf, std::span<const Probe> near) {
        const Mask left = left_in(leaf);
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
    std::size_t slot_;
    std::size_t size_ = 0;      ///< The stale points.
    std::vector<Vector3> xyz_;  ///< Those, and then the points around them.
    std::vector<float> radii_;
    std::vector<float> density_;
    std::vector<float> reach_;  ///< NaN where the device's answer does not stand.
    std::vector<Probe> probes_;
    std::vector<std::size_t> stack_;  ///< Of probes, by number.
    std::vector<Meeting> meetings_;
    std::vector<Probe> met_;
    std::vector<const Node*> taken_from_;
};

}  // namespace

void measure_piece(const Context& context, const Node& tree, std::span<Node* const> leaves, int k,
                   std::size_t slot) {
    try {
        Piece piece(tree, leaves, k, slot);
        if (piece.search(context)) {
            piece.check();
            return piece.store();
        }
    } catch (const Error& error) {
        if (error.code() != ErrorCode::out_of_memory || leaves.size() == 1) throw;
    }
    measure_piece(context, tree, leaves.first(leaves.size() / 2), k, slot);
    measure_piece(context, tree, leaves.subspan(leaves.size() / 2), k, slot);
}

}  // namespace pointcl::survey::live
