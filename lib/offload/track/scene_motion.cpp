#include "offload/track/scene_motion.hpp"

#include <algorithm>
#include <numbers>

#include "core/vectors.hpp"
#include "offload/track/block_motion.hpp"

namespace pointcl::offload {
namespace {

using namespace vectors;

constexpr double half_sketch = sketch_cells * cell_size / 2;

Flat middle_of(const Sketch& sketch) {
    return flat(sketch.corner) + Flat(half_sketch, half_sketch);
}

/// Least squares in three unknowns, which stay 0 where nothing is known of them.
class Equations {
public:
    /// Adds `weight` times a times b transposed to the matrix.
    void add(const Vector3& a, const Vector3& b, double weight) {
        for (std::size_t row = 0; row < 3; ++row) rows_[row] = rows_[row] + weight * a[row] * b;
    }
    void pull(const Vector3& a, double by) { right_ = right_ + by * a; }

    [[nodiscard]] Vector3 solve() const {
        const auto& [a, b, c] = rows_;
        return 1 / dot(a, cross(b, c)) *
               (right_[0] * cross(b, c) + right_[1] * cross(c, a) + right_[2] * cross(a, b));
    }

private:
    static constexpr double prior = 0.05;
    std::array<Vector3, 3> rows_{{{prior, 0, 0}, {0, prior, 0}, {0, 0, prior}}};
    Vector3 right_{};
};

struct Fitted {
    Rigid motion;
    double fit = 0;  ///< From 0 to 1.
};

Fitted fit_blocks(const Sketch& from, const Canvas& canvas, Rigid motion) {
    constexpr int most_rounds = 8;
    constexpr double settled = 0.003, typical_range = 25;
    const std::vector<Mark> marks = some_upright(from.marks, 1200);
    const Flat middle = middle_of(*canvas.sketch());
    double fit = 0;
    for (int round = 0; round < most_rounds; ++round) {
        const Prediction prediction(from, motion, canvas);
        Equations equations;
        fit = 0;
        for_each_block(marks, [&](std::span<const Mark> block) {
            const MotionVector found = prediction.match(block);
            const Flat arm = motion(from.position(block[block.size() / 2])) - middle;
            const Vector3 x{1, 0, -arm.imag()}, y{0, 1, arm.real()};
            equations.add(x, found.xx * x + found.xy * y, 1);
            equations.add(y, found.xy * x + found.yy * y, 1);
            equations.pull(x, found.weighted.real());
            equations.pull(y, found.weighted.imag());
            fit += found.fit;
        });
        const auto [x, y, angle] = equations.solve();
        motion = (Rigid::turning(angle, middle) + Flat(x, y)) * motion;
        if (std::hypot(x, y, angle * typical_range) < settled) break;
    }
    return {motion, fit / static_cast<double>(std::max<std::size_t>(marks.size(), 1))};
}

Rigid search_around(const Sketch& from, const Canvas& canvas, const Rigid& guess, int turns) {
    constexpr double reach = 3, penalty = 0.005, turn_step = 0.75 * std::numbers::pi / 180;
    const std::vector<Mark> marks = some_upright(from.marks, 400);
    Rigid best = guess;
    double best_score = 0;
    for (int turn = -turns; turn <= turns; ++turn) {
        const Rigid turned = Rigid::turning(turn * turn_step, middle_of(*canvas.sketch())) * guess;
        const auto [shift, score] = Prediction(from, turned, canvas).search(marks, reach, penalty);
        if (const double paid = score - penalty * std::abs(turn) / 4; paid > best_score) {
            best = turned + shift;
            best_score = paid;
        }
    }
    return best;
}

/// Counts the blocks with enough marks that the test passes to be more than noise.
template <class IsLone>
std::size_t count_lone_blocks(const Sketch& sketch, const IsLone& is_lone) {
    constexpr std::uint32_t least_points = 15;
    std::size_t blocks = 0;
    for_each_block(sketch.marks, [&](std::span<const Mark> block) {
        std::uint32_t points = 0;
        for (const Mark& mark : block) points += mark.is_upright && is_lone(mark) ? mark.points : 0;
        blocks += points >= least_points;
    });
    return blocks;
}

}  // namespace

Rigid refine_motion(const Sketch& from, const Canvas& canvas, const Rigid& guess) {
    return fit_blocks(from, canvas, guess).motion;
}

Rigid find_motion(const Sketch& from, const Canvas& canvas, const Rigid& guess) {
    constexpr double good_fit = 0.55;
    const Fitted near = fit_blocks(from, canvas, search_around(from, canvas, guess, 1));
    if (near.fit >= good_fit) return near.motion;
    const Fitted far = fit_blocks(from, canvas, search_around(from, canvas, guess, 16));
    return far.fit > near.fit ? far.motion : near.motion;
}

Rise::Rise(const Sketch& from, const Sketch& to, const Rigid& motion) : middle_(middle_of(to)) {
    struct Sample {
        Vector3 terms;
        double rise;
    };
    std::vector<Sample> samples;
    for (std::size_t block = 0; block < from.lowest.size(); ++block) {
        if (std::isinf(from.lowest[block])) continue;
        const std::size_t row = block / sketch_blocks, column = block % sketch_blocks;
        const Flat own(static_cast<double>(row) + 0.5, static_cast<double>(column) + 0.5);
        const Flat position = motion(flat(from.corner) + own * double{block_size});
        const Flat found = (position - flat(to.corner)) / double{block_size};
        if (!(std::min(found.real(), found.imag()) >= 0 &&
              std::max(found.real(), found.imag()) < sketch_blocks))
            continue;
        const float level = to.lowest[static_cast<std::size_t>(found.real()) * sketch_blocks +
                                      static_cast<std::size_t>(found.imag())];
        if (std::isinf(level)) continue;
        const Flat arm = position - middle_;
        samples.push_back(
            {{1, arm.real(), arm.imag()}, to.corner[2] + level - from.corner[2] - from.lowest[block]});
    }
    for (const double tolerance : {1.0, 0.2, 0.05, 0.02}) {
        Equations equations;
        for (const auto& [terms, rise] : samples) {
            const double off = (rise - dot(plane_, terms)) / tolerance, weight = 1 / (1 + off * off);
            equations.add(terms, terms, weight);
            equations.pull(terms, weight * rise);
        }
        plane_ = equations.solve();
    }
}

double Rise::at(Flat position) const {
    const Flat arm = position - middle_;
    return dot(plane_, {1, arm.real(), arm.imag()});
}

Change change_since(const Sketch& from, const Canvas& canvas, const Rigid& motion, double enough) {
    Change change;
    const std::vector<Mark> some = some_upright(from.marks, 200);
    for (const Mark& mark : some)
        change.motion +=
            std::abs(motion(from.position(mark)) - from.position(mark)) / static_cast<double>(some.size());
    if (change.motion >= enough) return change;

    const Sketch& now = *canvas.sketch();
    const Prediction prediction(from, motion, canvas);
    std::vector<bool> was_there(now.marks.size()), is_there(from.marks.size());
    for (std::size_t i = 0; i < from.marks.size(); ++i) {
        const auto [x, y] = prediction.place(from.marks[i]);
        const int cell = Canvas::cell_at(x, y);
        for (int near = 0; near < 9 && cell >= 0; ++near) {
            const Mark* other = canvas.mark_in(cell + (near / 3 - 1) * sketch_cells + near % 3 - 1);
            if (other) was_there[static_cast<std::size_t>(other - now.marks.data())] = is_there[i] = true;
        }
    }
    const auto count = [](const Sketch& sketch, const std::vector<bool>& is_in_both) {
        return count_lone_blocks(sketch, [&](const Mark& mark) {
            return !is_in_both[static_cast<std::size_t>(&mark - sketch.marks.data())];
        });
    };
    change.new_blocks = count(now, was_there) + count(from, is_there);
    return change;
}

}  // namespace pointcl::offload
