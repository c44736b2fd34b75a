#include "offload/track/followed_box.hpp"

#include <algorithm>
#include <numbers>

#include "offload/track/block_motion.hpp"

namespace pointcl::offload {
namespace {

/// A shorter box is taken to be no vehicle. Its few marks would match anything in a wide search.
constexpr double least_fast_length = 1.2;
/// In metres a frame.
constexpr double fast_speed = 2;
constexpr double slow_speed = 0.3;
constexpr std::size_t most_marks = 200;

/// The rest are fits, from 0 to 1. Under this one, the object is taken to be hidden.
constexpr double least_fit = 0.3;
constexpr double farthest_penalty = 0.25;
/// By how much a move must fit better than standing still.
constexpr double lead_to_start = 0.1;
constexpr double lead_to_go_on = 0.02;
constexpr double marks_of_surprise = 4;

struct Match {
    Flat shift;
    double fit = 0;
};

}  // namespace

FollowedBox::FollowedBox(const Detection& box, const Sketch& sketch, Flat velocity)
    : then_(box), now_(box), velocity_(velocity) {
    constexpr double slack = 0.05;
    const Flat centre = flat(box.centre) - flat(sketch.corner), back = std::polar(1.0, -box.yaw);
    const double radius = std::hypot(box.size[0], box.size[1]) / 2 + slack;
    const auto first_beyond = [&](double x) {
        const double row = std::clamp<double>(std::floor(x / block_size), 0, sketch_blocks);
        return std::ranges::lower_bound(sketch.marks, static_cast<std::uint32_t>(row) * sketch_blocks, {},
                                        &Mark::block);
    };
    std::vector<Mark> inside;
    std::copy_if(first_beyond(centre.real() - radius), first_beyond(centre.real() + radius + block_size),
                 std::back_inserter(inside), [&](const Mark& mark) {
                     const Flat local = (Flat(mark.x, mark.y) - centre) * back;
                     return std::abs(local.real()) <= box.size[0] / 2 + slack &&
                            std::abs(local.imag()) <= box.size[1] / 2 + slack;
                 });
    marks_ = some_upright(inside, most_marks);
}

void FollowedBox::follow(const Sketch& from, const Canvas& canvas, const Rigid& scene, const Rise& rise,
                         double frames) {
    const Flat shift = own_shift(from, canvas, scene, frames);
    velocity_ = (shift - shift_) / frames;
    shift_ = shift;
    now_ = placed(scene, shift_);
    now_.centre[2] += rise.at(flat(now_.centre));
}

Detection FollowedBox::placed(const Rigid& scene, Flat shift) const {
    Detection box = then_;
    const Flat centre = scene(flat(box.centre)) + shift;
    box.centre = {centre.real(), centre.imag(), box.centre[2]};
    box.yaw = std::remainder(box.yaw + std::arg(scene.turn), std::numbers::pi);
    return box;
}

Flat FollowedBox::own_shift(const Sketch& from, const Canvas& canvas, const Rigid& scene,
                            double frames) const {
    const Flat expected = expected_shift(frames);
    if (marks_.empty()) return expected;
    const auto count = static_cast<double>(marks_.size());
    // The box moves by the mean of its blocks' vectors.
    const auto blocks_at = [&](Flat shift) {
        const Prediction prediction(from, scene + shift, canvas);
        MotionVector sum;
        for_each_block(marks_, [&](std::span<const Mark> block) { sum += prediction.match(block); });
        return sum;
    };
    const auto settle = [&](Flat shift) {
        for (int round = 0; round < 3; ++round) shift += blocks_at(shift).vector();
        return Match{shift, blocks_at(shift).fit / count};
    };

    const double reach = (then_.size[0] < least_fast_length ? slow_speed : fast_speed) * frames;
    const Prediction::Found found =
        Prediction(from, scene + expected, canvas).search(marks_, reach, farthest_penalty / reach);
    const Match moved = settle(expected + found.shift);
    const double fit_at_rest = blocks_at(0).fit / count;

    // A few marks fit many places by chance, so they need a larger lead to leave the expected one.
    const double surprise = std::abs(moved.shift - expected) / (fast_speed * frames);
    const double lead =
        (expected == Flat() ? lead_to_start : lead_to_go_on) + marks_of_surprise * surprise / count;
    if (moved.fit > std::max(fit_at_rest + lead, least_fit)) return moved.shift;
    return fit_at_rest < least_fit ? expected : 0;
}

}  // namespace pointcl::offload
