#include "scan.hpp"

#include <algorithm>
#include <cctype>

namespace cli {

Scan read_scan(Run& run, const Path& path, bool with_fields) {
    return run.timed("read", [&] {
        pointcl::io::ReadOptions options = run.read_options();
        options.coordinates_only = !with_fields;
        Scan scan{path, pointcl::io::read(path, options)};
        scan.extent.add(scan.cloud.points());
        const auto warn = [&](const std::string& message) {
            run.warn()(fmt::format("{}: {}", path.string(), message));
        };
        try {
            scan.units =
                pointcl::io::resolve_units(scan.cloud.crs, scan.extent.box, run.arguments.unit, warn);
        } catch (const pointcl::Error& error) {
            throw pointcl::Error(error.code(), fmt::format("{}: {}", path.string(), error.what()));
        }
        return scan;
    });
}

void require_same_units(const Scan& one, const Scan& other) {
    if (one.units.scale == other.units.scale) return;
    throw pointcl::Error(
        pointcl::ErrorCode::invalid_data,
        fmt::format("{} and {} have different units; if they really have the same, give it with --unit",
                    one.path.string(), other.path.string()));
}

void report_points(Run& run, const pointcl::Index& index, const pointcl::io::Units& units) {
    run.json["points"] = index.size();
    run.json["valid_points"] = index.valid_points();
    run.json["unit"] = units.metres ? "m" : "data";
    run.say("points", "{} ({} invalid)", grouped(index.size()), grouped(index.size() - index.valid_points()));
    run.say("lengths", "{}", units.metres ? "in metres" : "in the data's own unit (--unit can name it)");
}

std::string format_of(const Path& path, const std::string& given) {
    std::string format = given.empty() && path.has_extension() ? path.extension().string().substr(1) : given;
    std::ranges::transform(format, format.begin(), [](unsigned char c) { return std::tolower(c); });
    return format;
}

}  // namespace cli
