#include "offload/detect/frame_detector.hpp"

#include <algorithm>
#include <cmath>

#include "offload/detect/box_fit.hpp"
#include "offload/detect/clusters.hpp"

namespace pointcl::offload {
namespace {

/// In voxels: those that meet at a corner are always one object.
constexpr double touching = 1.5;
constexpr std::size_t least_region_voxels = 3;

Box box_around(const Grid& grid, std::span<const nn::SiteKey> keys, std::span<const std::uint32_t> members) {
    constexpr double voxel = 1 << voxel_bits;
    Vector3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL}, high{};
    for (const std::uint32_t member : members) {
        const nn::Site site = nn::site_of(keys[member]);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            // From centre to centre, so that rounding cannot reach into the next block.
            low[axis] = std::min(low[axis], (site[axis] + 0.5) * voxel);
            high[axis] = std::max(high[axis], (site[axis] + 0.5) * voxel);
        }
    }
    return {grid.position(low), grid.position(high)};
}

}  // namespace

FrameDetector::FrameDetector(const DetectorSetup& setup) : setup_(setup), inference_(setup.network) {}

void FrameDetector::begin(const Grid& grid) {
    grid_ = grid;
    inference_.restart();
    frame_.clear();
    judged_ = 0;
    of_class_.assign(setup_.is_object.size(), {});
    candidates_.clear();
}

void FrameDetector::add(const Slab& slab) {
    frame_.append(slab);
    const std::vector<float> ones(slab.voxels.size(), 1);
    const std::vector<float> output =
        inference_.add(slab.voxels, ones, slab.end == grid_voxels ? nn::lattice_end : slab.end);
    const std::size_t values = setup_.info.values.size(), classes = setup_.is_object.size();
    for (std::size_t at = values; at < output.size(); at += values + classes, ++judged_)
        judge(std::span(output).subspan(at, classes));
}

void FrameDetector::judge(std::span<const float> scores) {
    const auto best = static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    float all = 0, objects = 0;
    for (std::size_t i = 0; i < scores.size(); ++i) {
        constexpr float negligible = -12;
        const float lead = scores[i] - scores[best];
        const float weight = i == best ? 1 : lead < negligible ? 0 : std::exp(lead);
        all += weight;
        if (setup_.is_object[i]) objects += weight;
    }
    const nn::SiteKey key = frame_.voxels[judged_];
    if (objects / all >= setup_.options.candidate_score) candidates_.push_back(key);
    if (!setup_.is_object[best]) return;
    Selection& selection = of_class_[best];
    selection.keys.push_back(key);
    selection.rows.push_back(judged_);
    selection.probabilities.push_back(1 / all);
}

std::vector<Detection> FrameDetector::boxes() const {
    const DetectorOptions& options = setup_.options;
    const double reach = std::max(options.gap / grid_.voxel_size + 1e-6, touching);
    std::vector<Detection> boxes;
    for (std::size_t kind = 0; kind < of_class_.size(); ++kind) {
        const Selection& selection = of_class_[kind];
        // Far away, a scanner's rings lie farther apart than its points along a ring.
        for (std::vector<std::uint32_t>& members :
             find_clusters(selection.keys, reach, static_cast<int>(2 * reach))) {
            double score = 0;
            for (std::uint32_t& member : members) {
                score += selection.probabilities[member];
                member = selection.rows[member];
            }
            score /= static_cast<double>(members.size());
            if (members.size() < options.min_voxels || !(score >= options.min_score)) continue;
            Detection& box = boxes.emplace_back(fit_box(grid_, frame_, members));
            box.name = setup_.info.classes[kind];
            box.score = score;
        }
    }
    std::ranges::stable_sort(boxes, std::greater(), &Detection::score);
    boxes.resize(std::min(boxes.size(), max_findings));
    return boxes;
}

std::vector<Box> FrameDetector::regions() const {
    auto clusters = find_clusters(candidates_, touching, 2);
    std::ranges::stable_sort(clusters, std::greater(), [](const auto& members) { return members.size(); });
    std::vector<Box> regions;
    for (const std::vector<std::uint32_t>& members : clusters) {
        if (members.size() < least_region_voxels || regions.size() == max_findings) break;
        regions.push_back(box_around(grid_, candidates_, members));
    }
    return regions;
}

Findings FrameDetector::findings() const {
    return {boxes(), regions()};
}

}  // namespace pointcl::offload
