#include "offload/track/block_motion.hpp"

#include <algorithm>

namespace pointcl::offload {
namespace {

/// A mark that is this far off, in the direction that it holds, counts half.
constexpr float tolerance = 0.06F;
constexpr float height_slack = 0.3F;
constexpr int most_reach_cells = 31;

}  // namespace

MotionVector& MotionVector::operator+=(const MotionVector& other) {
    xx += other.xx;
    xy += other.xy;
    yy += other.yy;
    weighted += other.weighted;
    fit += other.fit;
    return *this;
}

Flat MotionVector::vector() const {
    // What no mark holds stays as it was predicted.
    constexpr double prior = 0.05;
    const double a = xx + prior, b = yy + prior;
    return Flat(b * weighted.real() - xy * weighted.imag(), a * weighted.imag() - xy * weighted.real()) /
           (a * b - xy * xy);
}

Prediction::Prediction(const Sketch& from, const Rigid& motion, const Canvas& canvas)
    : canvas_(canvas),
      cos_(static_cast<float>(motion.turn.real())),
      sin_(static_cast<float>(motion.turn.imag())) {
    const Flat shift = motion(flat(from.corner)) - flat(canvas.sketch()->corner);
    x_ = static_cast<float>(shift.real());
    y_ = static_cast<float>(shift.imag());
}

MotionVector Prediction::match(std::span<const Mark> block) const {
    MotionVector sum;
    for (const Mark& mark : block) {
        const auto [x, y] = place(mark);
        const int cell = Canvas::cell_at(x, y);
        if (cell < 0) continue;
        const Mark* nearest = nullptr;
        float least = HUGE_VALF;
        for (const int row : {cell - sketch_cells, cell, cell + sketch_cells}) {
            for (int near = row - 1; near <= row + 1; ++near) {
                const Mark* other = canvas_.mark_in(near);
                if (!other || !other->is_upright || other->low > mark.high + height_slack ||
                    other->high < mark.low - height_slack)
                    continue;
                const float squared = (other->x - x) * (other->x - x) + (other->y - y) * (other->y - y);
                if (squared < least) std::tie(least, nearest) = std::pair{squared, other};
            }
        }
        if (!nearest) continue;
        const float dx = nearest->x - x, dy = nearest->y - y;
        const float pull_x = nearest->xx * dx + nearest->xy * dy,
                    pull_y = nearest->xy * dx + nearest->yy * dy;
        const double fit = 1 / (1 + (pull_x * dx + pull_y * dy) / (tolerance * tolerance));
        sum += {fit * nearest->xx, fit * nearest->xy, fit * nearest->yy, {fit * pull_x, fit * pull_y}, fit};
    }
    return sum;
}

Prediction::Found Prediction::search(std::span<const Mark> marks, double reach, double penalty) const {
    const int cells = static_cast<int>(std::min<double>(std::ceil(reach / cell_size), most_reach_cells));
    const int side = 2 * cells + 1;
    // Whole vectors of the processor; what they add past `side` is not read.
    const int width = (side + 15) / 16 * 16;
    std::vector<std::uint16_t> scores(static_cast<std::size_t>(side) * width);
    marks = marks.first(std::min<std::size_t>(marks.size(), UINT16_MAX / Canvas::full_nearness));
    for (const Mark& mark : marks) {
        const auto [x, y] = place(mark);
        const int cell = Canvas::cell_at(x, y, cells + 1);
        if (cell < 0) continue;
        for (int row = 0; row < side; ++row) {
            const std::uint8_t* __restrict nearness =
                canvas_.nearness(cell + (row - cells) * sketch_cells - cells);
            std::uint16_t* __restrict sums = &scores[static_cast<std::size_t>(row) * width];
            for (int first = 0; first < width; first += 16)
                for (int column = first; column < first + 16; ++column) sums[column] += nearness[column];
        }
    }
    Found best;
    const double scale =
        1.0 / Canvas::full_nearness / static_cast<double>(std::max<std::size_t>(marks.size(), 1));
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) {
            double score = scores[static_cast<std::size_t>(row) * width + column] * scale;
            if (score <= best.score) continue;
            const Flat shift = Flat(row - cells, column - cells) * double{cell_size};
            score -= penalty * std::sqrt(std::norm(shift));
            if (score > best.score) best = {shift, score};
        }
    }
    return best;
}

std::vector<Mark> some_upright(std::span<const Mark> marks, std::size_t most) {
    const auto stride =
        static_cast<std::size_t>(std::ranges::count(marks, true, &Mark::is_upright)) / most + 1;
    std::vector<Mark> some;
    std::size_t seen = 0;
    for (const Mark& mark : marks)
        if (mark.is_upright && seen++ % stride == 0) some.push_back(mark);
    return some;
}

}  // namespace pointcl::offload
