#include <fmt/format.h>

#include "commands.hpp"
#include "run.hpp"

namespace cli {

void info_command(Run& run) {
    pointcl::io::Reader reader(run.arguments.job.inputs.front(), run.job().read);
    std::uint64_t points = 0;
    pointcl::Extent extent;
    pointcl::Cloud batch;
    do {
        batch = reader.read(run.batch_points(batch));
        points += batch.size();
        extent.add(batch.points());
    } while (batch.size() > 0);

    const bool has_box = extent.valid_points > 0;
    run.json["points"] = points;
    run.json["valid_points"] = extent.valid_points;
    run.json["min"] = has_box ? Json(extent.box.min) : Json();
    run.json["max"] = has_box ? Json(extent.box.max) : Json();
    run.say("points", "{} ({} valid)", grouped(points), grouped(extent.valid_points));
    if (has_box) {
        run.say("min", "{:.13g}", fmt::join(extent.box.min, " "));
        run.say("max", "{:.13g}", fmt::join(extent.box.max, " "));
    }

    const pointcl::Crs& crs = batch.crs;
    run.json["crs"] = crs.name.empty()
                          ? Json()
                          : Json{{"name", crs.name}, {"wkt", crs.wkt}, {"geographic", crs.geographic}};
    run.json["metres_per_unit"] = crs.metres_per_unit ? Json(*crs.metres_per_unit) : Json();
    run.say("crs", "{}", crs.name.empty() ? "none" : crs.name);
    if (crs.metres_per_unit) run.say("unit", "{:.7g} m", fmt::join(*crs.metres_per_unit, ", "));

    run.json["fields"] = Json::array();
    run.json["field_details"] = Json::array();
    for (const pointcl::Field& field : batch.fields) {
        const std::string count = field.components > 1 ? fmt::format(" x {}", field.components) : "";
        run.say(run.json["fields"].empty() ? "fields" : "", "{} ({}{}){}{}", field.name, name_of(field.type),
                count, field.description.empty() ? "" : ": ", field.description);
        run.json["fields"].push_back(field.name);
        run.json["field_details"].push_back({{"name", field.name},
                                             {"type", name_of(field.type)},
                                             {"components", field.components},
                                             {"description", field.description}});
    }
}

}  // namespace cli
