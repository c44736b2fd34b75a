#include "survey/page/scene.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "core/visit_type.hpp"
#include "io/lower_case.hpp"
#include "survey/page/axes.hpp"
#include "survey/page/encoding.hpp"

namespace pointcl::survey {
namespace {

/// Two million points, and the viewer, in under 30 MB.
constexpr double mailable_bytes_per_point = 14.5;
constexpr std::size_t mailable_points = 2'000'000;
constexpr std::size_t most_components = 4;

/// One component of a field.
struct Part {
    const Field* field;
    std::size_t component;
    std::string name;
    std::string json;  ///< Empty if it is left out.
    bool is_label = false;
};

bool is_one_of(const std::string& name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, io::lower_case(name)) > 0;
}

bool is_colour(std::string_view name) {
    return name == "red" || name == "green" || name == "blue";
}

std::optional<Measure> measure_of(const Field& field, const SceneNotes& notes) {
    if (const auto given = notes.measures.find(field.name); given != notes.measures.end())
        return given->second;
    const std::string length = notes.units.metres ? "m" : "unit";
    const std::string& text = field.description;
    if (text.starts_with("Signed distance (") || text.starts_with("Distance to the mesh"))
        return Measure{.label = text, .unit = length, .diverging = true};
    const std::map<std::string, Measure> known{
        {"density", {"Density", "1/" + length}},
        {"spacing", {"Spacing", length, true}},
        {"surface_density", {"Surface density", "points/" + length + "²"}},
        {"volume_density", {"Volume density", "points/" + length + "³"}},
        {"distance", {"Distance", length, true}}};
    const auto found = known.find(field.name);
    if (found == known.end()) return {};
    Measure measure = found->second;
    // Another program's field of that name may be in any unit.
    text.starts_with(measure.label) ? measure.label = text : measure.unit = "";
    // Most formats keep no description, but a sign gives the result away.
    for (std::size_t row = 0; field.name == "distance" && row < field.size() && !measure.diverging; ++row)
        measure.diverging = field.value(row) < 0;
    return measure;
}

const char* kind_of(const Measure& measure) {
    return measure.diverging ? "signed" : measure.high_is_thin ? "thin-high" : "thin-low";
}

std::vector<double> values_of(const Part& part, const std::vector<std::uint32_t>& order) {
    const Field& field = *part.field;
    std::vector<double> values(order.size());
    visit_type(field.type, [&](auto zero) {
        std::ranges::transform(
            order, values.begin(), [&, stored = field.as<decltype(zero)>()](std::size_t row) {
                return static_cast<double>(stored[row * field.components + part.component]) * field.scale +
                       field.offset;
            });
    });
    return values;
}

std::optional<Steps> steps_for(const Field& field, const std::vector<double>& values) {
    const bool is_float = field.type == DataType::float32 || field.type == DataType::float64;
    if (!is_float && field.scale > 0) return Steps{field.scale, field.offset};
    if (field.name == "gps_time" && !values.empty() && std::isfinite(values[0]))
        return Steps{1e-6, std::rint(values[0])};
    return steps_of(values, field.type == DataType::float64 ? 1e-6 : 1);
}

bool holds_labels(const std::string& name, const std::vector<double>& values) {
    double least = 0, greatest = 0;
    for (const double value : values) {
        if (value != std::rint(value) && !std::isnan(value)) return false;
        least = std::min(least, value), greatest = std::max(greatest, value);
    }
    return is_one_of(name,
                     {"classification", "class", "label", "labels", "instance", "point_source_id", "scan"}) ||
           (least >= -1 && greatest < 32 && !is_colour(name) &&
            !is_one_of(name, {"intensity", "scan_angle"}));
}

void encode(Part& part, const std::vector<std::uint32_t>& order, const SceneNotes& notes) {
    const std::vector<double> values = values_of(part, order);
    // A LAS file has many fields that nobody filled in.
    const bool is_unused = std::ranges::all_of(values, [](double value) { return value == 0; });
    if (is_unused && !notes.keep_all_fields && part.name != notes.colour_by && !is_colour(part.name)) return;
    const auto named = notes.label_names.find(part.name);
    std::vector<std::string> names;
    if (named != notes.label_names.end())
        std::ranges::transform(named->second, std::back_inserter(names), json_string);
    const std::optional<Measure> measure = names.empty() ? measure_of(*part.field, notes) : std::nullopt;
    part.is_label = !names.empty() || (!measure && holds_labels(part.name, values));
    const char* kind = measure ? kind_of(*measure) : part.is_label ? "label" : "number";
    part.json = fmt::format(
        R"({{"name":{},"label":{},"unit":{},"kind":"{}","required":{},"names":[{}],"column":{}}})",
        json_string(part.name), json_string(measure ? measure->label : part.name),
        json_string(measure ? measure->unit : ""), kind,
        measure && measure->required ? fmt::to_string(*measure->required) : "null", fmt::join(names, ","),
        column_json(values, steps_for(*part.field, values)));
}

std::string best_field(const std::vector<Part>& parts, const SceneNotes& notes) {
    for (const Part& part : parts) {
        if (part.name == notes.colour_by || part.field->name == notes.colour_by) return part.name;
    }
    for (const Part& part : parts) {
        if (notes.colour_by.empty() && measure_of(*part.field, notes)) return part.name;
    }
    return "z";
}

/// Leaves out the costliest fields, and a true colour last and whole.
void fit(std::vector<Part>& parts, const std::string& colour_by, double room,
         std::vector<std::string>& left_out) {
    for (const Part& part : parts) room -= static_cast<double>(part.json.size());
    const auto may_go = [&](const Part& part) {
        return !part.json.empty() && part.name != colour_by &&
               !(is_colour(part.name) && is_colour(colour_by));
    };
    const auto cost = [&](const Part& part) {
        return may_go(part) ? part.json.size() / (is_colour(part.name) ? 4 : 1) : 0;
    };
    while (room < 0 && std::ranges::any_of(parts, may_go)) {
        const std::string name = std::ranges::max_element(parts, {}, cost)->name;
        for (Part& part : parts) {
            if (part.json.empty() || (part.name != name && !(is_colour(name) && is_colour(part.name))))
                continue;
            room += static_cast<double>(std::exchange(part.json, {}).size());
            left_out.push_back(part.name);
        }
    }
}

}  // namespace

void check_page_points(std::size_t max_points) {
    if (max_points < fewest_page_points || max_points > most_page_points) {
        fail(ErrorCode::invalid_argument, "a page can be thinned to between {} and {} points, not {}",
             fewest_page_points, most_page_points, max_points);
    }
}

std::string scene_json(const Thinner::Thinned& shown, const SceneNotes& notes, const io::Warn& warn) {
    const Cloud& cloud = shown.cloud;
    std::vector<Part> parts;
    std::vector<std::string> left_out;
    for (const Field& field : cloud.fields) {
        if (field.components > most_components && field.name != notes.colour_by) {
            left_out.push_back(field.name);
            continue;
        }
        for (std::size_t i = 0; i < std::min(field.components, most_components); ++i)
            parts.push_back(
                {&field, i, field.components > 1 ? fmt::format("{}[{}]", field.name, i) : field.name});
    }

    const AxisPlan plan = plan_axes(cloud, notes.units.scale, notes.replay.has_value());
    std::array<std::string, 3> axes;
    parallel_for(3 + parts.size(), 1, [&](std::size_t i, std::size_t) {
        if (i >= 3) return encode(parts[i - 3], plan.order, notes);
        axes[i] = column_json(axis_values(cloud, i, plan.order), plan.steps[i]);
    });

    const std::string colour_by = best_field(parts, notes);
    const std::size_t axis_bytes = axes[0].size() + axes[1].size() + axes[2].size();
    const double room =
        mailable_bytes_per_point * static_cast<double>(std::max(cloud.size(), mailable_points)) -
        static_cast<double>(axis_bytes + notes.verdict.size() + notes.regions.size());
    if (!notes.keep_all_fields) fit(parts, colour_by, room, left_out);
    if (warn && !left_out.empty()) {
        warn(fmt::format("to stay small, the page leaves out {}; name the fields that it should hold",
                         fmt::join(left_out, ", ")));
    }
    for (std::string& name : left_out) name = json_string(name);
    std::vector<std::string_view> fields;
    for (const Part& part : parts) {
        if (!part.json.empty()) fields.emplace_back(part.json);
    }

    return fmt::format(
        R"({{"format":"pointcl-view","version":1,"title":{},"crs":{},"metres":{},"scale":[{}],"points":{},)"
        R"("valid_points":{},"shown":{},"cell":{},"palette":"{}","scanner":{},"colour_by":{},"left_out":[{}],)"
        R"("regions":{},"verdict":{},"replay":{},"axes":[{}],"fields":[{}]}})",
        json_string(notes.title), json_string(cloud.crs.name), notes.units.metres,
        fmt::join(notes.units.scale, ","), notes.points, notes.valid_points, cloud.size(), shown.cell,
        notes.palette == Palette::red_green ? "red-green" : "colour-blind",
        notes.scanner ? fmt::format("[{}]", fmt::join(*notes.scanner, ",")) : "null", json_string(colour_by),
        fmt::join(left_out, ","), without_tags(notes.regions), without_tags(notes.verdict),
        notes.replay.value_or("null"), fmt::join(axes, ","), fmt::join(fields, ","));
}

}  // namespace pointcl::survey
