#include <algorithm>
#include <cmath>

#include "commands.hpp"
#include "outputs.hpp"

namespace cli {
namespace {

using pointcl::DensityMeasure;

Quantity quantity_of(const pointcl::DensityOptions& options, bool metres) {
    const std::string length = metres ? "m" : "unit";
    const std::string reach =
        options.radius ? fmt::format("r = {:.4g}", *options.radius) : fmt::format("k = {}", options.k);
    const auto titled = [&](const char* name) { return fmt::format("{} ({})", name, reach); };
    switch (options.measure) {
        case DensityMeasure::spacing:
            return {"spacing", titled("Spacing"), length, true};
        case DensityMeasure::surface:
            return {"surface_density", titled("Surface density"), "points/" + length + "²"};
        case DensityMeasure::volume:
            return {"volume_density", titled("Volume density"), "points/" + length + "³"};
        default:
            return {"density", titled("Density"), "1/" + length};
    }
}

void report_values(Run& run, std::vector<float> values, const Quantity& quantity) {
    const std::size_t infinite = std::ranges::count(values, INFINITY);
    std::erase_if(values, [](float value) { return !std::isfinite(value); });
    run.json["infinite"] = infinite;
    run.json["percentiles"] = Json::object();
    run.say("measure", "{}, in {}", quantity.description, quantity.unit);
    auto sorted_up_to = values.begin();
    std::string heads, numbers;
    for (const std::size_t percent : {0, 5, 25, 50, 75, 95, 100}) {
        if (values.empty()) break;
        const auto nth = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) * percent / 100);
        std::nth_element(sorted_up_to, nth, values.end());
        sorted_up_to = nth;
        run.json["percentiles"][std::to_string(percent)] = *nth;
        heads += fmt::format("{:<10}", percent);
        numbers += fmt::format("{:<9.4g} ", *nth);
    }
    run.say("percentile", "{}", heads);
    run.say("value", "{}", numbers);
    if (infinite > 0)
        run.say("infinite", "{} points coincide with all their neighbours; see --distinct",
                grouped(infinite));
}

}  // namespace

void density_command(Run& run) {
    const pointcl::DensityOptions& options = run.arguments.density;
    Outputs outputs(run);
    run.open_device();
    std::vector<Scan> scans;
    std::vector<double> joined;
    for (const Path& path : run.arguments.inputs) {
        const Scan& scan = scans.emplace_back(read_scan(run, path, outputs.need_fields()));
        require_same_units(scans.front(), scan);
        if (run.arguments.inputs.size() > 1)
            joined.insert(joined.end(), scan.cloud.xyz.begin(), scan.cloud.xyz.end());
    }
    const pointcl::PointView points(scans.size() > 1 ? joined : scans.front().cloud.xyz);
    const pointcl::io::Units units = scans.front().units;

    const pointcl::Index index(run.context(), points.scaled(units.scale));
    const std::vector<float> values = density(index, options).download<float>();
    const std::size_t duplicates = count_duplicates(index);

    const Quantity quantity = quantity_of(options, units.metres);
    report_points(run, index, units);
    run.json["duplicates"] = duplicates;
    run.say("duplicates", "{}", grouped(duplicates));
    run.json["field"] = run.arguments.field.empty() ? quantity.field : run.arguments.field;
    run.json[options.radius ? "radius" : "k"] = options.radius ? Json(*options.radius) : Json(options.k);
    report_values(run, values, quantity);
    outputs.write(scans, points, values, quantity);
}

}  // namespace cli
