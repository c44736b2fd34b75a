#include "reports.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace pointcl::python {
namespace {

nb::object type(const char* name) {
    return nb::module_::import_("pointcl._reports").attr(name);
}

nb::list list_of(const auto& items, const auto& convert) {
    nb::list converted;
    for (const auto& item : items) converted.append(convert(item));
    return converted;
}

nb::object place_record(const survey::Place& place) {
    return type("Place")("area"_a = place.area, "centre"_a = place.centre, "min"_a = place.box.min,
                         "max"_a = place.box.max, "region"_a = readable(place.region));
}

nb::object pulse_record(const survey::PulseDensity& counts) {
    return type("PulseDensity")("points"_a = counts.points, "pulses"_a = counts.pulses,
                                "area"_a = counts.area, "point_density"_a = counts.point_density(),
                                "pulse_density"_a = counts.pulse_density());
}

nb::object region_record(const survey::RegionCoverage& region) {
    return type("RegionCoverage")("name"_a = readable(region.name), "spacing"_a = region.spacing,
                                  "points"_a = region.points, "share_met"_a = region.share_met,
                                  "upright"_a = region.upright, "passed"_a = region.passed);
}

}  // namespace

Record record_of(const survey::Report& report) {
    nb::dict seconds;
    for (const StageTime& time : report.timings) seconds[time.stage.c_str()] = time.seconds;
    return type("Report")("points"_a = report.points, "valid_points"_a = report.valid_points,
                          "duplicates"_a = report.duplicates, "field"_a = readable(report.field),
                          "value_unit"_a = report.value_unit, "metres"_a = report.metres,
                          "percentiles"_a = report.percentiles, "outputs"_a = report.outputs,
                          "skipped"_a = report.skipped, "failures"_a = list_of(report.failures, readable),
                          "devices"_a = list_of(report.devices, readable), "seconds"_a = seconds);
}

Record record_of(const survey::Coverage& coverage) {
    nb::dict lines;
    for (const auto& [id, counts] : coverage.flight_lines) lines[nb::int_(id)] = pulse_record(counts);
    return type("Coverage")(
        "passed"_a = coverage.passed, "verdict"_a = readable(coverage.verdict),
        "occupied_fraction"_a = coverage.occupied_fraction, "voids"_a = list_of(coverage.voids, place_record),
        "void_count"_a = coverage.void_count, "total_void_area"_a = coverage.total_void_area,
        "overall"_a = pulse_record(coverage.overall), "flight_lines"_a = lines,
        "density_met"_a = coverage.density_met, "ignored_points"_a = coverage.ignored_points,
        "regions"_a = list_of(coverage.regions, region_record), "report"_a = record_of(coverage.report));
}

Record record_of(const survey::InferReport& found, const Model& model) {
    nb::list classes;
    for (std::size_t i = 0; i < found.classes.size(); ++i) {
        const auto& [points, probability, iou] = found.classes[i];
        classes.append(type("ClassReport")("name"_a = model.info().classes.at(i), "points"_a = points,
                                           "probability"_a = probability, "iou"_a = iou));
    }
    nb::object score = nb::none();
    if (found.score) {
        score = type("Score")("field"_a = readable(found.score->field), "points"_a = found.score->points,
                              "accuracy"_a = found.score->accuracy, "mean_iou"_a = found.score->mean_iou);
    }
    return type("InferReport")("classes"_a = classes, "predictions"_a = found.predictions, "score"_a = score,
                               "report"_a = record_of(found.report));
}

}  // namespace pointcl::python
