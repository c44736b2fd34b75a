#include "survey/coverage/options.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "io/lower_case.hpp"
#include "survey/regions/regions.hpp"

namespace pointcl::survey {
namespace {

struct Preset {
    std::string_view name;
    double pulse_density;
    double spacing;
};

constexpr std::array<Preset, 4> presets{
    {{"QL0", 8, 0.35}, {"QL1", 8, 0.35}, {"QL2", 2, 0.71}, {"QL3", 0.5, 1.41}}};

void require(bool holds, std::string_view rule) {
    if (!holds) fail(ErrorCode::invalid_argument, "coverage: {}", rule);
}

void require_between(double value, double least, double most, std::string_view name) {
    require(value >= least && value <= most,
            fmt::format("{} must be from {:g} to {:g}, not {:g}", name, least, most, value));
}

}  // namespace

CoverageOptions completed(CoverageOptions options) {
    if (options.spacing != 0) require_between(options.spacing, least_spacing, 1e6, "the spacing");
    require_between(options.min_share, 0, 1, "the share required");
    require_between(options.min_density, 0, 1e12, "the density required");
    require_between(options.void_area, 0, 1e12, "the area of a void");
    if (!options.regions.empty()) {
        require(options.quality.empty() && options.min_density == 0 && options.boundary.empty(),
                "regions are judged by spacing alone; a quality level, density or boundary is for airborne "
                "scans");
        return options;
    }
    if (!options.quality.empty()) {
        const auto* preset =
            std::ranges::find(presets, io::lower_case(options.quality),
                              [](const Preset& known) { return io::lower_case(std::string(known.name)); });
        require(preset != presets.end(),
                fmt::format("the quality level must be QL0, QL1, QL2 or QL3, not '{}'", options.quality));
        options.quality = preset->name;
        if (options.spacing == 0) options.spacing = preset->spacing;
        if (options.min_density == 0) options.min_density = preset->pulse_density;
        if (options.min_density < preset->pulse_density)
            options.quality.clear();  // the verdict must not claim it
    }
    require(options.spacing > 0, "it needs a spacing, a quality level or regions");
    if (options.min_density == 0) options.min_density = std::pow(options.spacing, -2);
    if (options.void_area == 0) options.void_area = std::pow(4 * options.spacing, 2);
    return options;
}

}  // namespace pointcl::survey
