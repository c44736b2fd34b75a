#include "survey/coverage/verdict.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "survey/regions/geojson.hpp"

namespace pointcl::survey {
namespace {

using Row = std::vector<std::string>;

/// Rounded down, so that a share that fails never reads as the one required.
std::string percent(double share) {
    return fmt::format("{:g} %", std::floor(share * 1000 * (1 + 1e-6)) / 10);
}

std::string count(std::uint64_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

std::string figure(double value) {
    return value >= 1000 && value < 1e18 ? count(std::llround(value)) : fmt::format("{:.4g}", value);
}

class Words {
public:
    explicit Words(const Judgement& judgement)
        : coverage_(judgement.coverage),
          required_(coverage_.required),
          unit_(judgement.units.metres ? "m" : "unit") {}

    [[nodiscard]] std::string on_pulses() const {
        if (coverage_.overall.pulses == 0) return "Fail: there are no first returns to judge.";
        if (coverage_.overall.area == 0) return "Fail: the first returns cover no area.";
        const std::string target = required_.quality.empty() ? "required" : "of " + required_.quality;
        const bool is_even = reaches(coverage_.occupied_fraction, required_.min_share);
        const std::uint64_t voids = coverage_.void_count;
        std::vector<std::pair<bool, std::string>> findings{
            {coverage_.density_met,
             fmt::format("the scan {} the density {} ({} pulses/{}² against {})",
                         coverage_.density_met ? "meets" : "misses", target,
                         figure(coverage_.overall.pulse_density()), unit_, figure(required_.min_density))},
            {is_even,
             fmt::format("{}{} of the cells hold a first return{}", is_even ? "" : "only ",
                         percent(coverage_.occupied_fraction),
                         is_even ? "" : fmt::format(" ({} required)", percent(required_.min_share)))},
            {voids == 0 || required_.allow_voids,
             voids == 1 ? "there is a void"
                        : fmt::format("there are {} voids", voids == 0 ? "no" : count(voids))}};
        std::ranges::stable_sort(findings, {},
                                 [](const auto& finding) { return finding.first; });  // faults first
        return fmt::format("{}: {}; {}; {}.", word(), findings[0].second, findings[1].second,
                           findings[2].second);
    }

    [[nodiscard]] std::string on_regions() const {
        const std::vector<RegionCoverage>& regions = coverage_.regions;
        const auto failed = std::ranges::count(regions, false, &RegionCoverage::passed);
        const RegionCoverage& worst = *std::ranges::min_element(
            regions, {},
            [](const RegionCoverage& region) { return std::pair(region.share_met, region.points); });
        const std::string state = worst.points == 0
                                      ? "holds no points"
                                      : fmt::format("meets its spacing on {} of its {}surface ({} required)",
                                                    percent(worst.share_met), worst.upright ? "upright " : "",
                                                    percent(required_.min_share));
        if (regions.size() == 1) return fmt::format("{}: '{}' {}.", word(), worst.name, state);
        const std::string all = failed == 0 ? fmt::format("all {} regions pass", regions.size())
                                            : fmt::format("{} of {} regions {}", failed, regions.size(),
                                                          failed == 1 ? "fails" : "fail");
        return fmt::format("{}: {}; the weakest, '{}', {}.", word(), all, worst.name, state);
    }

    [[nodiscard]] std::vector<Row> facts() const {
        if (!coverage_.regions.empty())
            return {{"Thin or unscanned places", area(coverage_.total_void_area)}};
        const PulseDensity& all = coverage_.overall;
        return {{"Pulses", fmt::format("{} per {}²", figure(all.pulse_density()), unit_)},
                {"Points", fmt::format("{} per {}²", figure(all.point_density()), unit_)},
                {"Occupied cells", fmt::format("{}, of side {} {}", percent(coverage_.occupied_fraction),
                                               figure(2 * required_.spacing), unit_)},
                {"Voids", fmt::format("{} in all, from {} each", area(coverage_.total_void_area),
                                      area(required_.void_area))},
                {"Area", fmt::format("{}: {}", area(all.area), coverage_.area_method)}};
    }

    [[nodiscard]] OrderedJson tables() const {
        std::vector<Row> rows;
        rows.reserve(coverage_.regions.size() + coverage_.flight_lines.size());
        for (const RegionCoverage& region : coverage_.regions) {
            rows.push_back({region.name + (region.upright ? " (upright)" : ""),
                            fmt::format("{} {}", figure(region.spacing), unit_),
                            region.points == 0 ? "no points" : percent(region.share_met),
                            region.passed ? "pass" : "fail"});
        }
        if (!rows.empty()) return table("Regions", {"Region", "Spacing", "Met", ""}, rows);
        for (const auto& [id, line] : coverage_.flight_lines) {
            rows.push_back({std::to_string(id), figure(line.pulse_density()), figure(line.point_density()),
                            figure(line.area)});
        }
        if (rows.size() < 2) return OrderedJson::array();
        return table("Flight lines", {"Line", "Pulses/" + unit_ + "²", "Points/" + unit_ + "²", unit_ + "²"},
                     rows);
    }

    [[nodiscard]] std::string label(const Place& place) const {
        return fmt::format("{}{}{} at {:.2f}, {:.2f}", place.region, place.region.empty() ? "" : ": ",
                           area(place.area), place.centre[0], place.centre[1]);
    }

private:
    static OrderedJson table(const char* title, const Row& heads, const std::vector<Row>& rows) {
        return OrderedJson::array({{{"title", title}, {"heads", heads}, {"rows", rows}}});
    }

    [[nodiscard]] const char* word() const { return coverage_.passed ? "Pass" : "Fail"; }
    [[nodiscard]] std::string area(double value) const { return fmt::format("{} {}²", figure(value), unit_); }

    const Coverage& coverage_;
    const CoverageOptions& required_;
    std::string unit_;
};

}  // namespace

std::string verdict_of(const Judgement& judgement) {
    const Words words(judgement);
    return judgement.coverage.regions.empty() ? words.on_pulses() : words.on_regions();
}

std::string verdict_json(const Judgement& judgement) {
    constexpr std::size_t most_places = 500, most_runs = 256;
    const Coverage& coverage = judgement.coverage;
    const Words words(judgement);
    OrderedJson places = OrderedJson::array();
    for (std::size_t i = 0; i < std::min(coverage.voids.size(), most_places); ++i) {
        const Place& place = coverage.voids[i];
        const auto region = std::ranges::find(coverage.regions, place.region, &RegionCoverage::name);
        std::vector<Ring> rings;  // without any, the page draws the box
        if (region == coverage.regions.end() || !region->upright) {
            CellSet outline = judgement.outlines[i];
            outline.limit_to(most_runs);
            for (const Polygon& polygon : outline.outline(judgement.units.scale))
                rings.insert(rings.end(), polygon.begin(), polygon.end());
        }
        places.push_back({{"label", words.label(place)},
                          {"centre", place.centre},
                          {"min", place.box.min},
                          {"max", place.box.max},
                          {"rings", rings}});
    }
    OrderedJson regions_passed = OrderedJson::array();
    for (const RegionCoverage& region : coverage.regions) regions_passed.push_back(region.passed);
    return to_text({{"passed", coverage.passed},
                    {"headline", coverage.verdict},
                    {"facts", words.facts()},
                    {"tables", words.tables()},
                    {"regions_passed", regions_passed},
                    {"places_title", coverage.regions.empty() ? "Voids" : "Thin places"},
                    {"place_count", coverage.void_count},
                    {"places", std::move(places)}});
}

void write_places(const std::filesystem::path& path, const Judgement& judgement, const Crs& crs) {
    write_features(path, crs, judgement.outlines.size(), [&](std::size_t i) {
        const Place& place = judgement.coverage.voids[i];
        OrderedJson properties{
            {"rank", i + 1}, {"area", place.area}, {"x", place.centre[0]}, {"y", place.centre[1]}};
        if (!judgement.coverage.regions.empty()) {
            properties.update({{"z", place.centre[2]},
                               {"z_min", place.box.min[2]},
                               {"z_max", place.box.max[2]},
                               {"region", place.region}});
        }
        return feature(judgement.outlines[i].outline(judgement.units.scale), std::move(properties));
    });
}

}  // namespace pointcl::survey
