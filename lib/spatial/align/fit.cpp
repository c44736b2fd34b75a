#include "spatial/align/fit.hpp"

#include <algorithm>

#include "core/vectors.hpp"

namespace pointcl::icp {
namespace {

using namespace vectors;

constexpr int most_iterations_per_stage = 30;

void settle(Fit& fit, const Level& level, double reach, double tolerance) {
    fit.tolerance = tolerance;
    fit.settled = false;
    for (int turn = 0; turn < most_iterations_per_stage && !fit.settled; ++turn, ++fit.iterations) {
        fit.pairs = find_pairs(level.source, fit.pose, level.target, reach);
        fit.step = solve_step(fit.pairs, tolerance);
        fit.pose = fit.step.motion.times(1) * fit.pose;
        fit.settled = fit.step.size < 0.01 * tolerance;
    }
}

double median_residual(const std::vector<Pair>& pairs) {
    std::vector<double> sizes{0};
    for (const Pair& pair : pairs) {
        if (pair.trust > 0) sizes.push_back(std::abs(pair.residual()));
    }
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    return *middle;
}

/// Narrows the tolerance down to the noise.
void polish(Fit& fit, const Level& finest) {
    settle(fit, finest, finest.reach, finest.reach / 4);
    for (int stage = 0; stage < 2; ++stage) {
        const double tolerance = std::max(fit.tolerance / 3, 5 * median_residual(fit.pairs));
        if (tolerance > 0.75 * fit.tolerance) break;
        settle(fit, finest, finest.reach, tolerance);
    }
}

/// How firmly the pairs resist a motion.
double support(const std::vector<Pair>& pairs, const Motion& motion, double tolerance) {
    double sum = 0;
    for (const Pair& pair : pairs)
        sum += pair.weight(tolerance) * std::pow(dot(pair.normal(), motion.velocity(pair.place)), 2);
    return sum;
}

/// The share of the pairs whose place on `surface` is flat and faces a motion.
double facing_share(const Surface& surface, const std::vector<Pair>& pairs, const Pose& to_target,
                    const Motion& motion) {
    const Pose turn{to_target.rotation};
    double count = 0;
    for (const Pair& pair : pairs) {
        if (surface.curvatures[pair.sample] > flat_curvature) continue;
        const Vector3 velocity = motion.velocity(to_target.apply(pair.place));
        if (std::abs(dot(turn.apply(pair.source_normal), velocity)) > 0.5 * length(velocity)) ++count;
    }
    return count / static_cast<double>(pairs.size() + 1);
}

}  // namespace

Fit find_fit(const std::vector<Level>& levels, double max_distance) {
    Fit fit;
    std::size_t level = levels.size() - 1;
    double reach = std::clamp(max_distance, levels.back().reach, 16 * levels.back().reach);
    while (reach > levels.front().reach) {
        while (level > 0 && levels[level].reach > reach) --level;
        settle(fit, levels[level], reach, reach / 2);
        reach /= 2;
    }
    polish(fit, levels.front());
    if (fit.step.held.size() < 6) {
        // Distant pairs of the early stages may have dragged it along motions that nothing holds now.
        fit.pose = without_motions(fit.pose, fit.step.free, fit.pairs);
        polish(fit, levels.front());
    }
    return fit;
}

double sharpness(const Fit& fit, const Level& level) {
    const double tolerance = level.reach / 4;
    const std::vector<Pair> pairs = find_pairs(level.source, fit.pose, level.target, level.reach);
    double total = 0;
    for (const Pair& pair : pairs) total += pair.weight(tolerance);
    double least = INFINITY;
    for (const Motion& motion : solve_step(pairs, tolerance).held) {
        // Gentle slopes must slide farther before they part.
        const double here = support(pairs, motion, tolerance);
        const double way = level.reach * std::clamp(0.5 * std::sqrt(total / here), 1.0, 12.0);
        const std::vector<Pair> off =
            find_pairs(level.source, motion.times(way) * fit.pose, level.target, level.reach);
        least = std::min(least, here / support(off, motion, tolerance));
    }
    return least;
}

double missed_share(const Fit& fit, const Level& level, double reach) {
    if (fit.step.free.empty()) return 0;
    const std::vector<Pair> there = find_pairs(level.source, fit.pose, level.target, reach);
    const std::vector<Pair> back = find_pairs(level.target, fit.pose.inverse(), level.source, reach);
    double most = 0;
    for (const Motion& motion : fit.step.free) {
        most = std::max(most, std::min(facing_share(level.source, there, {}, motion),
                                       facing_share(level.target, back, fit.pose, motion)));
    }
    return most;
}

}  // namespace pointcl::icp
