#include <pointcl/align.hpp>

#include <algorithm>

#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "spatial/align/step.hpp"

namespace pointcl {
namespace {

using namespace icp;
using namespace vectors;

constexpr std::size_t least_places = 30;
constexpr std::size_t picks_per_sample = 16;
constexpr int most_iterations_per_stage = 30;
constexpr double least_overlap = 0.05;
constexpr Box anywhere{{-1e12, -1e12, -1e12}, {1e12, 1e12, 1e12}};  // leaves out "no data" marks

/// Both clouds at one voxel size.
struct Level {
    Surface source;
    Surface target;
    double voxel = 0;
};

/// From fine to coarse, while enough places are left. Empty if even the finest has too few.
std::vector<Level> make_levels(const Context& context, const PointView& source, const PointView& target,
                               const AlignOptions& options) {
    const std::size_t picks = picks_per_sample * std::min(options.samples, source.size());
    Places own = pick_inside(source, anywhere, picks + 1);
    if (own.size() < least_places) return {};
    for (Vector3& place : own) place = options.initial.apply(place);
    double voxel = voxel_for(own, options.samples);
    if (!(voxel > 0)) return {};
    own = voxel_means(own, voxel);
    const Box around = bulk_box(own, 2 * options.max_distance);
    Places other = voxel_means(pick_inside(target, around, 2 * picks), voxel);

    std::vector<Level> levels;
    while (std::min(own.size(), other.size()) >= (levels.empty() ? least_places : 1000)) {
        levels.push_back({{context, own}, {context, other}, voxel});
        voxel *= 2;
        if (2 * voxel > options.max_distance) break;
        own = voxel_means(own, voxel);
        other = voxel_means(other, voxel);
    }
    return levels;
}

/// The correction of the initial pose, as it is being found.
struct Fit {
    Pose pose;
    std::vector<Pair> pairs;
    Step step;
    double tolerance = 0;
    int iterations = 0;
    bool settled = false;

    void settle(const Level& level, double reach, double new_tolerance) {
        tolerance = new_tolerance;
        settled = false;
        for (int turn = 0; turn < most_iterations_per_stage && !settled; ++turn, ++iterations) {
            pairs = find_pairs(level.source, pose, level.target, reach);
            step = solve_step(pairs, tolerance);
            pose = step.motion.times(1) * pose;
            settled = step.size < 0.01 * tolerance;
        }
    }
};

double median_residual(const std::vector<Pair>& pairs) {
    std::vector<double> sizes{0};
    for (const Pair& pair : pairs) {
        if (pair.trust > 0) sizes.push_back(std::abs(pair.residual()));
    }
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    return *middle;
}

/// Halves the reach down to `last_reach`, and then the tolerance down to the noise.
Fit fit_in_stages(const std::vector<Level>& levels, double first_reach, double last_reach) {
    Fit fit;
    std::size_t level = levels.size() - 1;
    double reach = std::min(first_reach, 16 * levels.back().voxel);
    while (reach > last_reach) {
        while (level > 0 && 2 * levels[level].voxel > reach) --level;
        fit.settle(levels[level], reach, reach / 2);
        reach /= 2;
    }
    fit.settle(levels[0], last_reach, last_reach / 4);
    for (int stage = 0; stage < 3; ++stage) {
        const double tolerance = std::max(fit.tolerance / 3, 5 * median_residual(fit.pairs));
        if (tolerance > 0.75 * fit.tolerance) break;
        fit.settle(levels[0], last_reach, tolerance);
    }
    return fit;
}

/// Over the pairs of the samples that are marked.
double rms_residual(const std::vector<Pair>& pairs, const std::vector<bool>& marked) {
    double sum = 0, count = 0;
    for (const Pair& pair : pairs) {
        if (!marked[pair.sample]) continue;
        sum += std::pow(dot(pair.target_normal, pair.gap), 2);
        count += 1;
    }
    return std::sqrt(sum / count);
}

std::string find_fault(const Fit& fit, double overlap) {
    if (overlap < least_overlap || fit.step.held.empty())
        return fmt::format("only {:.1f} % of the scan lies on the target", 100 * overlap);
    if (!fit.settled) return fmt::format("the pose still moved after {} iterations", fit.iterations);
    return {};
}

void check(const AlignOptions& options) {
    if (!(options.max_distance > 0) || std::isinf(options.max_distance)) {
        fail(ErrorCode::invalid_argument, "align: max_distance must be positive and finite, not {}",
             options.max_distance);
    }
    if (options.samples < 100)
        fail(ErrorCode::invalid_argument, "align: samples must be 100 or more, not {}", options.samples);
    const auto& [x, y, z] = options.initial.rotation;
    const double flaw = length(cross(x, y) - z) + length(cross(y, z) - x) + std::abs(length(x) - 1);
    if (!(flaw < 1e-3) || !(length(options.initial.translation) < anywhere.max[0]))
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
    const double reach = 1.5 * std::max(finest.voxel, finest.target.spacing());
    const Fit fit = fit_in_stages(levels, options.max_distance, reach);

    std::vector<bool> overlaps(finest.source.places.size());
    for (const Pair& pair : fit.pairs) overlaps[pair.sample] = true;
    result.overlap = static_cast<double>(fit.pairs.size()) / static_cast<double>(overlaps.size());
    result.iterations = fit.iterations;
    result.free_directions = 6 - static_cast<int>(fit.step.held.size());
    result.rms_before = rms_residual(find_pairs(finest.source, {}, finest.target, INFINITY), overlaps);
    result.failure = find_fault(fit, result.overlap);
    result.converged = result.failure.empty();
    result.rms_after = result.converged ? rms_residual(fit.pairs, overlaps) : result.rms_before;
    if (result.converged) result.pose = fit.pose * options.initial;
    return result;
}

}  // namespace pointcl
