#include "survey/coverage/terrestrial.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "survey/coverage/verdict.hpp"

namespace pointcl::survey {
namespace {

double size_of(const Box& box) {
    return std::max(box.max[0] - box.min[0], box.max[1] - box.min[1]);
}

double spacing_of(const Region& region, const CoverageOptions& options) {
    if (region.spacing == 0 && options.spacing == 0) {
        fail(ErrorCode::invalid_argument,
             "the region '{:.60}' has no \"spacing\" property, and no spacing is given for all", region.name);
    }
    return region.spacing > 0 ? region.spacing : options.spacing;
}

}  // namespace

double finest_spacing(const std::vector<Region>& regions, const CoverageOptions& options) {
    double finest = INFINITY;
    for (const Region& region : regions) finest = std::min(finest, spacing_of(region, options));
    return finest;
}

RegionJudge::Tally::Tally(const Region& region, double spacing, double most_cells_across)
    : name(region.name),
      required(spacing),
      upright(region.upright),
      shape(region),
      plan(shape.box(), std::max(2 * spacing, size_of(shape.box()) / most_cells_across)),
      patches({shape.box().min[0], shape.box().min[1]}, plan.side(),
              size_of(shape.box()) > 512 * plan.side() ? 4 : 2),
      most_per_point(std::pow(std::max(plan.side(), std::min(16 * spacing, size_of(shape.box()) / 32)), 2)) {}

void RegionJudge::Tally::add(const Vector3& point, double spacing) {
    if (!holds(plan.box(), point)) return;
    plan.mark(point);  // also from outside, since the outline cuts through cells
    if (!shape.holds(point)) return;
    const double area = spacing * spacing;
    const Surface own = reaches(required, spacing) ? Surface{.met = area}
                                                   : Surface{0, std::min(area, most_per_point),
                                                             std::min(area, plan.side() * plan.side())};
    ++points;
    surface.add(own);
    patches.add(point, own);
}

bool RegionJudge::Tally::looks_upright() const {
    const bool is_strip = std::pow(shape.perimeter(), 2) >= 25 * shape.plan_area();  // as four by one
    return is_strip && surface.met + surface.thin > 1.5 * shape.plan_area();
}

RegionCoverage RegionJudge::Tally::judge(const CoverageOptions& options, Places& places) const {
    RegionCoverage result{name, required, points};
    result.upright = upright.value_or(points > 0 && looks_upright());
    const double twice_the_width = 4 * shape.plan_area() / shape.perimeter();
    const std::vector<Unscanned> unscanned =
        plan.empty_in(shape, result.upright && points > 0 ? twice_the_width : 0);
    double cells = 0;
    for (const auto& [run, share] : unscanned) cells += share * static_cast<double>(run.end - run.begin);

    const double scanned = surface.met + patches.thin_area(result.upright);
    double area_of_cell = plan.side() * plan.side();
    if (result.upright && points > 0) {
        // What is missing of a wall is taken to be as high as the rest.
        area_of_cell *= scanned / std::max(area_of_cell, shape.plan_area() - cells * area_of_cell);
    }
    if (scanned > 0) result.share_met = surface.met / (scanned + cells * area_of_cell);
    result.passed = points > 0 && reaches(result.share_met, options.min_share);

    const double least_area = options.void_area > 0 ? options.void_area : std::pow(4 * required, 2);
    patches.find_places({name, result.upright, unscanned, area_of_cell, points > 0 ? least_area : 0}, places);
    return result;
}

RegionJudge::RegionJudge(const std::vector<Region>& regions, const io::Units& units,
                         const CoverageOptions& options, std::size_t memory)
    : units_(units), options_(options), memory_(memory) {
    const double bits_each = 2.0 * static_cast<double>(memory) / static_cast<double>(regions.size() + 1);
    for (const Region& region : regions) {
        tallies_.emplace_back(scaled(region, units.scale), spacing_of(region, options),
                              std::clamp(std::sqrt(bits_each), 32.0, 1024.0));
    }
}

void RegionJudge::add(const PointView& points, std::span<const float> spacings) {
    const PointView lengths = points.scaled(units_.scale);
    // Neighbours in a file lie close together, so most regions can pass over a whole chunk.
    constexpr std::size_t chunk = 1024;
    std::vector<std::pair<Vector3, float>> valid;
    for (std::size_t first = 0; first < points.size(); first += chunk) {
        valid.clear();
        Box box = no_box;
        for (std::size_t row = first; row < std::min(points.size(), first + chunk); ++row) {
            if (!std::isnan(spacings[row])) grow(box, valid.emplace_back(lengths[row], spacings[row]).first);
        }
        for (Tally& tally : tallies_) {
            if (!touch(box, tally.plan.box())) continue;
            for (const auto& [point, spacing] : valid) tally.add(point, spacing);
        }
        keep_to_memory();
    }
}

void RegionJudge::keep_to_memory() {
    constexpr std::size_t fewest = 16;
    for (const auto size = [](const Tally& tally) { return tally.patches.size(); };;) {
        std::size_t total = 0;
        for (const Tally& tally : tallies_) total += size(tally);
        if (total <= std::max(memory_ / 2 / Patches::bytes_each, fewest * tallies_.size())) return;
        std::ranges::max_element(tallies_, {}, size)->patches.coarsen();
    }
}

Judgement RegionJudge::finish() const {
    Judgement judgement{.coverage = {.passed = true, .occupied_fraction = 1, .required = options_},
                        .units = units_};
    Coverage& coverage = judgement.coverage;
    Places places(options_.max_places, memory_ / 4);
    for (const Tally& tally : tallies_) {
        const RegionCoverage& region = coverage.regions.emplace_back(tally.judge(options_, places));
        coverage.passed &= region.passed;
        coverage.occupied_fraction = std::min(coverage.occupied_fraction, region.share_met);
    }
    places.move_to(judgement);
    coverage.verdict = verdict_of(judgement);
    return judgement;
}

}  // namespace pointcl::survey
