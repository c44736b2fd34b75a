#include "survey/live/refine.hpp"

#include <fmt/core.h>

#include <pointcl/align.hpp>

namespace pointcl::survey::live {
namespace {

/// The targets' points in a box: of very many, an even share.
std::vector<Vector3> points_around(const Box& box, const Site& site, const std::vector<bool>& is_target) {
    constexpr std::size_t enough = 2'000'000;
    std::size_t count = 0;
    visit_leaves(site.tree(), box, [&](const Node& leaf) { count += leaf.count; });
    const std::size_t stride = count / enough + 1;
    std::vector<Vector3> points;
    std::size_t seen = 0;
    visit_leaves(site.tree(), box, [&](const Node& leaf) {
        for (const SitePoint& point : leaf.points) {
            if (is_target[point.scan] && seen++ % stride == 0) points.push_back(point.xyz);
        }
    });
    return points;
}

}  // namespace

Vector3 middle_of(const PointView& points) {
    Vector3 middle{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<double> sample;
        for (std::size_t row = 0; row < points.size(); row += points.size() / 1000 + 1) {
            // Missing returns may be stored as zeros.
            if (is_usable(points[row]) && points[row] != Vector3{}) sample.push_back(points[row][axis]);
        }
        if (sample.empty()) break;
        const auto median = sample.begin() + std::ssize(sample) / 2;
        std::ranges::nth_element(sample, median);
        middle[axis] = *median;
    }
    return middle;
}

void refine_pose(const Context& context, const PointView& lengths, const Site& site,
                 const std::vector<bool>& is_target, double max_distance, Ledger::Entry& entry) {
    const AlignOptions options{.initial = entry.given, .max_distance = max_distance};
    Box box = no_box;
    for (std::size_t row = 0; row < lengths.size(); ++row) {
        if (is_usable(lengths[row])) grow(box, entry.given.apply(lengths[row]));
    }
    const std::vector<Vector3> target = points_around(padded(box, 2 * options.max_distance), site, is_target);
    const Alignment found = align(context, lengths, PointView(target), options);
    if (!found.converged) {
        entry.note = fmt::format("not refined, and merged as given: {}", found.failure);
        return;
    }
    const Vector3 middle = middle_of(lengths);
    const auto turn = (found.pose * entry.given.inverse()).rotation;
    const double cosine = std::clamp((turn[0][0] + turn[1][1] + turn[2][2] - 1) / 2, -1.0, 1.0);
    entry.placed = found.pose;
    entry.refinement = {found.rms_after,
                        std::sqrt(squared_distance(found.pose.apply(middle), entry.given.apply(middle))),
                        std::acos(cosine) * 180 / std::numbers::pi, found.overlap};
    if (found.free_directions > 0) {
        entry.note =
            fmt::format("the overlap leaves {} of 6 directions open, along which the given pose stands",
                        found.free_directions);
    }
}

}  // namespace pointcl::survey::live
