#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "job_report.hpp"

namespace cli {
namespace {

namespace survey = pointcl::survey;

constexpr std::size_t most_lines_said = 10;

std::string one_line(std::string text) {
    std::ranges::replace(text, '\n', ' ');
    return text;
}

/// Rounded down, as in the verdict.
double percent(double share) {
    return std::floor(share * 1000 * (1 + 1e-6)) / 10;
}

const char* unit_of(const survey::Coverage& coverage) {
    return coverage.report.metres ? "m" : "unit";
}

Json json_of(const survey::PulseDensity& density) {
    return {{"points", density.points},
            {"pulses", density.pulses},
            {"area", density.area},
            {"point_density", density.point_density()},
            {"pulse_density", density.pulse_density()}};
}

void report_pulses(Run& run, const survey::Coverage& coverage) {
    const survey::CoverageOptions& required = coverage.required;
    const char* unit = unit_of(coverage);
    Json overall = json_of(coverage.overall);
    overall.erase("points");  // that key counts the ignored ones too
    run.json.update(overall);
    run.json.update({{"ignored_points", coverage.ignored_points},
                     {"area_method", coverage.area_method},
                     {"density_met", coverage.density_met},
                     {"quality", required.quality.empty() ? Json() : Json(required.quality)},
                     {"spacing", required.spacing},
                     {"min_density", required.min_density},
                     {"void_area", required.void_area},
                     {"flight_lines", Json::array()}});
    if (coverage.ignored_points > 0)
        run.say("ignored", "{} (noise, withheld, strays, or outside the boundary)",
                grouped(coverage.ignored_points));
    run.say("area", "{:.7g} {}²: {}", coverage.overall.area, unit, coverage.area_method);
    const auto densities = [&](const survey::PulseDensity& density) {
        return fmt::format("{0:.4g} pulses/{2}², {1:.4g} points/{2}²", density.pulse_density(),
                           density.point_density(), unit);
    };
    run.say("density", "{}", densities(coverage.overall));
    for (std::size_t said = 0; const auto& [id, line] : coverage.flight_lines) {
        run.json["flight_lines"].emplace_back(Json{{"id", id}}).update(json_of(line));
        if (coverage.flight_lines.size() > 1 && said++ < most_lines_said)
            run.say(fmt::format("line {}", id), "{} on {:.7g} {}²", densities(line), line.area, unit);
    }
    if (coverage.flight_lines.size() > most_lines_said)
        run.say("", "and {} more lines; --json has all",
                grouped(coverage.flight_lines.size() - most_lines_said));
    run.say("occupied", "{:g} % of the cells of side {:g} {}", percent(coverage.occupied_fraction),
            2 * required.spacing, unit);
}

void report_regions(Run& run, const survey::Coverage& coverage) {
    for (const survey::RegionCoverage& region : coverage.regions) {
        run.json["regions"].push_back({{"name", region.name},
                                       {"passed", region.passed},
                                       {"spacing", region.spacing},
                                       {"points", region.points},
                                       {"share_met", region.share_met},
                                       {"upright", region.upright}});
        run.say(region.passed ? "passes" : "FAILS", "{}: {:g} % of its {}surface meets {:g} {} ({} points)",
                one_line(region.name), percent(region.share_met), region.upright ? "upright " : "",
                region.spacing, unit_of(coverage), grouped(region.points));
    }
}

void report_places(Run& run, const survey::Coverage& coverage) {
    const char* unit = unit_of(coverage);
    run.json.update({{"void_count", coverage.void_count},
                     {"total_void_area", coverage.total_void_area},
                     {"voids", Json::array()}});
    run.say(coverage.regions.empty() ? "voids" : "thin places", "{}, of {:.6g} {}² in all",
            grouped(coverage.void_count), coverage.total_void_area, unit);
    for (std::size_t rank = 0; const survey::Place& place : coverage.voids) {
        Json& listed = run.json["voids"].emplace_back(Json{
            {"area", place.area}, {"centre", place.centre}, {"min", place.box.min}, {"max", place.box.max}});
        if (!coverage.regions.empty()) listed["region"] = place.region;
        if (++rank > most_lines_said) continue;
        const auto [x, y, z] = place.centre;
        run.say(fmt::format("{:>4}", rank), "{:.6g} {}² at {:.2f} {:.2f}{}{}", place.area, unit, x, y,
                std::isnan(z) ? "" : fmt::format(" {:.2f}", z),
                place.region.empty() ? "" : " in " + one_line(place.region));
    }
}

}  // namespace

void coverage_command(Run& run) {
    const survey::Coverage coverage = survey::coverage(run.job(), run.arguments.coverage);
    run.json = {{"passed", coverage.passed},
                {"verdict", coverage.verdict},
                {"occupied_fraction", coverage.occupied_fraction},
                {"min_share", coverage.required.min_share}};
    run.say("verdict", "{}", one_line(coverage.verdict));
    report_points(run, coverage.report);
    coverage.regions.empty() ? report_pulses(run, coverage) : report_regions(run, coverage);
    report_places(run, coverage);
    report_work(run, coverage.report);
    constexpr int scan_failed = 3;
    if (!coverage.passed) run.status = scan_failed;
}

}  // namespace cli
