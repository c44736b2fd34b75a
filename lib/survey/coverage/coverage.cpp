// The outputs of a coverage job, and the choice of its kind.

#include "core/fail.hpp"
#include "io/crs/plan.hpp"
#include "io/extension.hpp"
#include "survey/coverage/job.hpp"
#include "survey/coverage/options.hpp"
#include "survey/coverage/raster.hpp"
#include "survey/coverage/verdict.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey {

CoverageFiles::CoverageFiles(const Job& given, const CoverageOptions& options, bool for_tally) : job(given) {
    if (!job.out_dir.empty() || (!for_tally && !job.only.empty()))
        fail(ErrorCode::invalid_argument, "coverage: the survey is judged as a whole, not file by file");
    if (for_tally && job.only.size() != 1)
        fail(ErrorCode::invalid_argument, "coverage: a tally is of one input, and `only` names {}",
             job.only.size());
    job.outputs = page_paths(given);
    for (const Path& path : given.outputs) {
        const std::string extension = io::extension_of(path);
        if (extension == ".tif" || extension == ".tiff") {
            rasters.push_back(path);
        } else if (extension == ".geojson") {
            places.push_back(path);
        } else if (std::ranges::count(job.outputs, path) == 0) {
            fail(ErrorCode::invalid_argument, "{}: coverage writes .html, .tif and .geojson", path.string());
        }
        if (place_of(path) == place_of(options.regions) || place_of(path) == place_of(options.boundary))
            fail(ErrorCode::invalid_argument, "{} is an input, so the results need another name",
                 path.string());
        if (!for_tally) std::ignore = io::OutputFile(path);
    }
    if (for_tally) job.outputs.clear();
    signature = tally_signature(job, options, !options.regions.empty() && !rasters.empty());
}

void CoverageFiles::write(Run& run, const Judgement& judgement, const CountGrid& grid, const Ground& ground,
                          std::string_view counted) const {
    const std::string description =
        fmt::format("{} per square {}", counted, run.units.metres ? "metre" : "unit");
    run.monitor.timed("write", [&] {
        for (const Path& path : rasters) write_raster(path, grid, ground, run.units, run.crs(), description);
        for (const Path& path : places) write_places(path, judgement, run.crs());
    });
    for (const auto* paths : {&rasters, &places})
        std::ranges::copy(*paths, std::back_inserter(run.report.outputs));
    if (run.page) run.page->notes.verdict = verdict_json(judgement);
}

void require_plan(const Crs& crs) {
    if (io::detail::plan_crs(crs).is_geocentric)
        fail(ErrorCode::invalid_data,
             "coverage: {} is geocentric, so x and y are no plan; project the scan first", crs.name);
}

void warn_of_other_coordinates(Run& run, const PlacedRegions& regions) {
    Box scan = no_box, drawn = no_box;
    for (const Input& input : run.inputs) {
        if (input.extent.valid_points > 0) grow(scan, input.extent.box);
    }
    for (const RegionShape& shape : regions.shapes()) grow(drawn, shape.box());
    if (is_empty(scan) || touch(scan, drawn)) return;
    const auto text_of = [](const Box& box) {
        return fmt::format("x {:.9g} to {:.9g}, y {:.9g} to {:.9g}, z {:.6g} to {:.6g}", box.min[0],
                           box.max[0], box.min[1], box.max[1], box.min[2], box.max[2]);
    };
    run.monitor.warn()(
        fmt::format("the polygons ({}) lie away from the scan ({}); are they in its coordinates?",
                    text_of(drawn), text_of(scan)));
}

Coverage coverage(const Job& job, const CoverageOptions& options) {
    return coverage(job, options, {});
}

Coverage coverage(const Job& job, const CoverageOptions& options, const TallyOf& tally_of) {
    const CoverageOptions required = completed(options);
    const CoverageFiles files(job, required, false);
    return (required.regions.empty() ? judge_airborne : judge_terrestrial)(files, required, tally_of);
}

std::string tally_coverage(const Job& job, const CoverageOptions& options) {
    const CoverageOptions required = completed(options);
    const CoverageFiles files(job, required, true);
    return (required.regions.empty() ? tally_airborne : tally_terrestrial)(files, required);
}

}  // namespace pointcl::survey
