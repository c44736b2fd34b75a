#include <pointcl/align.hpp>

#include <algorithm>

#include "core/fail.hpp"
#include "core/rigid.hpp"
#include "core/vectors.hpp"
#include "spatial/align/fit.hpp"

namespace pointcl {
namespace {

using namespace icp;
using namespace vectors;

constexpr double least_overlap = 0.05;
constexpr double least_sharpness = 1.3;
constexpr double most_missed = 0.005;

/// The RMS residual of the samples that are marked.
double rms_residual(const std::vector<Pair>& pairs, const std::vector<bool>& marked) {
    double sum = 0, count = 0;
    for (const Pair& pair : pairs) {
        if (!marked[pair.sample]) continue;
        sum += std::pow(pair.residual(), 2);
        count += 1;
    }
    return std::sqrt(sum / count);
}

/// How far the correction moved the overlap, as an RMS.
double travel(const Fit& fit) {
    const Pose back = fit.pose.inverse();
    double sum = 0;
    for (const Pair& pair : fit.pairs) sum += std::pow(length(pair.place - back.apply(pair.place)), 2);
    return std::sqrt(sum / static_cast<double>(fit.pairs.size()));
}

double overlap_of(const Fit& fit, const Level& finest) {
    return static_cast<double>(fit.pairs.size()) / static_cast<double>(finest.source.places.size());
}

std::string find_fault(const Fit& fit, const std::vector<Level>& levels, double max_distance) {
    const double overlap = overlap_of(fit, levels.front());
    if (overlap < least_overlap || fit.step.held.empty())
        return fmt::format("only {:.1f} % of the scan lies on the target", 100 * overlap);
    if (!fit.settled) return "the pose did not come to rest";
    if (const double distance = travel(fit); distance > max_distance) {
        return fmt::format("the nearest fit is {:.3g} away, beyond the limit of {:g}", distance,
                           max_distance);
    }
    const Level& coarser = levels[levels.size() > 1 ? 1 : 0];
    if (sharpness(fit, coarser) < least_sharpness) return "the surfaces meet no better than by chance";
    if (missed_share(fit, coarser, max_distance) > most_missed)
        return "some surfaces meet, such as the ground, but those across them do not";
    return {};
}

void check(const AlignOptions& options) {
    if (!(options.max_distance > 0) || std::isinf(options.max_distance)) {
        fail(ErrorCode::invalid_argument, "align: max_distance must be positive and finite, not {}",
             options.max_distance);
    }
    if (options.samples < 100)
        fail(ErrorCode::invalid_argument, "align: samples must be 100 or more, not {}", options.samples);
    if (!is_rigid(options.initial) || !(length(options.initial.translation) < farthest))
        fail(ErrorCode::invalid_argument, "align: the initial pose must be finite and rigid");
}

}  // namespace

Alignment align(const Context& context, const PointView& source, const PointView& target,
                const AlignOptions& options) {
    check(options);
    Alignment result{.pose = options.initial};
    const std::vector<Level> levels = make_levels(context, source, target, options);
    if (levels.empty()) {
        result.failure = "the scan, or the target around it, has too few points";
        return result;
    }
    const Level& finest = levels.front();
    Fit fit = find_fit(levels, options.max_distance);
    result.iterations = fit.iterations;
    result.failure = find_fault(fit, levels, options.max_distance);
    if (!result.failure.empty() && options.max_distance > 2 * finest.reach) {
        // Where the overlap is narrow, distant pairs mislead; near ones alone may still lead home.
        Fit near = find_fit(levels, options.max_distance / 4);
        result.iterations += near.iterations;
        if (find_fault(near, levels, options.max_distance).empty()) {
            fit = std::move(near);
            result.failure.clear();
        }
    }

    std::vector<bool> matched(finest.source.places.size());
    for (const Pair& pair : fit.pairs)
        matched[pair.sample] = pair.trust > 0 && std::abs(pair.residual()) <= 2 * fit.tolerance;
    result.overlap = overlap_of(fit, finest);
    result.free_directions = 6 - static_cast<int>(fit.step.held.size());
    result.rms_before = rms_residual(find_pairs(finest.source, {}, finest.target, INFINITY), matched);
    result.converged = result.failure.empty();
    result.rms_after = result.converged ? rms_residual(fit.pairs, matched) : result.rms_before;
    if (result.converged) result.pose = fit.pose * options.initial;
    return result;
}

}  // namespace pointcl
