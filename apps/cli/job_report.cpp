#include "job_report.hpp"

#include <numeric>

#include <fmt/format.h>

namespace cli {

void report_points(Run& run, const pointcl::survey::Report& report) {
    run.json["points"] = report.points;
    run.json["valid_points"] = report.valid_points;
    run.json["unit"] = report.metres ? "m" : "data";
    run.say("points", "{} ({} invalid)", grouped(report.points),
            grouped(report.points - report.valid_points));
    run.say("lengths", "{}", report.metres ? "in metres" : "in the data's own unit (--unit can name it)");
}

void report_values(Run& run, const pointcl::survey::Report& report) {
    run.json["field"] = report.field;
    run.json["value_unit"] = report.value_unit;
    run.json["infinite"] = report.infinite;
    run.json["percentiles"] = Json::object();
    run.say("measure", "{}{}{}", report.description, report.value_unit.empty() ? "" : ", in ",
            report.value_unit);
    std::string heads, numbers;
    for (const auto& [percent, value] : report.percentiles) {
        run.json["percentiles"][std::to_string(percent)] = value;
        heads += fmt::format("{:<10}", percent);
        numbers += fmt::format("{:<9.4g} ", value);
    }
    if (report.percentiles.empty()) return;
    run.say("percentile", "{}", heads);
    run.say("value", "{}", numbers);
}

void report_work(Run& run, const pointcl::survey::Report& report) {
    run.json["outputs"] = report.outputs;
    run.json["skipped"] = report.skipped;
    run.json["failures"] = report.failures;
    run.json["devices"] = report.devices;
    run.json["tiles"] = report.tiles;
    constexpr std::size_t most_listed = 8;
    if (report.outputs.size() > most_listed) {
        run.say("wrote", "{} files", grouped(report.outputs.size()));
    } else {
        for (const Path& path : report.outputs) run.say("wrote", "{}", path.string());
    }
    if (!report.skipped.empty()) {
        run.say("skipped", "{} finished already (--redo computes them again)",
                grouped(report.skipped.size()));
    }
    if (std::reduce(report.tiles.begin(), report.tiles.end()) > 0)
        run.say("tiles", "{}", fmt::join(report.tiles, " + "));
    run.report_device(fmt::format("{}", fmt::join(report.devices, " + ")), report.timings);
    for (const std::string& failure : report.failures) run.fail(failure);
}

}  // namespace cli
