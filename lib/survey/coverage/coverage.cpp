// The job that reads a survey, has it judged, and writes the verdict's files.

#include "core/fail.hpp"
#include "io/crs/plan.hpp"
#include "io/lower_case.hpp"
#include "survey/coverage/airborne.hpp"
#include "survey/coverage/options.hpp"
#include "survey/coverage/raster.hpp"
#include "survey/coverage/terrestrial.hpp"
#include "survey/coverage/verdict.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/stream.hpp"

namespace pointcl::survey {
namespace {

/// A job's outputs, by kind.
struct Files {
    Files(const Job& given, const CoverageOptions& options) : job(given) {
        if (!job.out_dir.empty() || !job.only.empty())
            fail(ErrorCode::invalid_argument, "coverage: the survey is judged as a whole, not file by file");
        job.outputs = page_paths(given);
        for (const Path& path : given.outputs) {
            const std::string extension = io::lower_case(path.extension().string());
            if (extension == ".tif" || extension == ".tiff") {
                rasters.push_back(path);
            } else if (extension == ".geojson") {
                places.push_back(path);
            } else if (std::ranges::count(job.outputs, path) == 0) {
                fail(ErrorCode::invalid_argument, "{}: coverage writes .html, .tif and .geojson",
                     path.string());
            }
            if (place_of(path) == place_of(options.regions) || place_of(path) == place_of(options.boundary))
                fail(ErrorCode::invalid_argument, "{} is an input, so the results need another name",
                     path.string());
            std::ignore = io::OutputFile(path);
        }
    }

    void write(Run& run, const Judgement& judgement, const CountGrid& grid, const Ground& ground,
               std::string_view counted) const {
        const std::string description =
            fmt::format("{} per square {}", counted, run.units.metres ? "metre" : "unit");
        run.monitor.timed("write", [&] {
            for (const Path& path : rasters)
                write_raster(path, grid, ground, run.units, run.crs(), description);
            for (const Path& path : places) write_places(path, judgement, run.crs());
        });
        for (const auto* paths : {&rasters, &places})
            std::ranges::copy(*paths, std::back_inserter(run.report.outputs));
        if (run.page) run.page->notes.verdict = verdict_json(judgement);
    }

    Job job;  ///< With the pages alone as outputs.
    std::vector<Path> rasters;
    std::vector<Path> places;
};

std::vector<RegionShape> shapes_as_lengths(const std::vector<Region>& regions, const io::Units& units) {
    std::vector<RegionShape> shapes;
    shapes.reserve(regions.size());
    for (const Region& region : regions)
        shapes.emplace_back(scaled({.polygons = region.polygons}, units.scale));
    return shapes;
}

void require_plan(const Crs& crs) {
    if (io::detail::plan_crs(crs).is_geocentric)
        fail(ErrorCode::invalid_data,
             "coverage: {} is geocentric, so x and y are no plan; project the scan first", crs.name);
}

/// The likely cause, when no region holds a point.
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

class AirborneJob {
public:
    AirborneJob(const Files& files, const CoverageOptions& options) : files_(files), options_(options) {
        if (!options.boundary.empty()) boundary_.emplace(options.boundary);
    }

    Coverage run() {
        Judgement judgement;
        run_.monitor.supervise([&] {
            stream_inputs(
                run_, [&](const Cloud& batch) { add(batch); },
                [&](const Input& input) { run_.check_coordinates(input); });
            start({});
            judgement =
                run_.monitor.timed("judge", [&] { return judge_->finish([&] { run_.monitor.advance(); }); });
            if (boundary_) warn_of_other_coordinates(run_, *boundary_);
            files_.write(run_, judgement, judge_->grid(), judge_->ground(), "First returns");
            write_pages(run_);
        });
        judgement.coverage.report = run_.finish();
        return std::move(judgement.coverage);
    }

private:
    void add(const Cloud& batch) {
        if (batch.size() == 0) return;
        start(batch.points());
        if (judge_) run_.monitor.timed("judge", [&] { judge_->add(batch); });
        add_to_page(run_, batch);
    }

    /// The first points give the units and the CRS.
    void start(const PointView& points) {
        if (judge_) return;
        require_plan(run_.crs());
        if (run_.page) describe_page();
        if (boundary_) boundary_->place(run_.crs(), points);
        if (boundary_ && !boundary_->is_placed()) return;
        if (!options_.quality.empty() && !run_.units.metres)
            run_.monitor.warn()(
                "nothing gives the coordinates' unit, so the quality level takes it for metres");
        judge_.emplace(
            options_, run_.units,
            boundary_ ? shapes_as_lengths(boundary_->regions(), run_.units) : std::vector<RegionShape>{},
            run_.scratch, run_.memory.gathered_bytes(), run_.monitor.warn());
    }

    void describe_page() {
        static constexpr const char* field = "pulse_density";
        SceneNotes& notes = run_.page->notes;
        notes.units = run_.units;
        notes.colour_by = field;
        notes.measures[field] = {"Pulse density", run_.units.metres ? "pulses/m²" : "pulses/unit²", false,
                                 options_.min_density};
        run_.page->annotate = [this](Cloud& shown) {
            const CountGrid& grid = judge_->grid();
            const PointView lengths = shown.points().scaled(run_.units.scale);
            std::vector<float> densities(shown.size());
            for (std::size_t row = 0; row < densities.size(); ++row) {
                const Vector3 point = lengths[row];
                densities[row] =
                    static_cast<float>(grid.count_at({point[0], point[1]}) / grid.side() / grid.side());
            }
            shown.set(Field::from(field, densities));
        };
    }

    const Files& files_;
    const CoverageOptions& options_;
    std::optional<PlacedRegions> boundary_;
    /// `conclude` only makes the memory plan leave room for the judge.
    const Operation operation_{.needs_device = false, .conclude = [](Run&) {}};
    Run run_{files_.job, operation_};
    std::optional<PulseJudge> judge_;
};

class TerrestrialJob {
public:
    TerrestrialJob(const Files& files, const CoverageOptions& options)
        : files_(files),
          options_(options),
          regions_(options.regions),
          finest_(finest_spacing(regions_.regions(), options)) {}

    Coverage run() {
        Operation operation =
            density_operation({.k = options_.k, .measure = DensityMeasure::surface, .distinct = true});
        operation.description = fmt::format("Point spacing (k = {})", options_.k);
        operation.unit = "{}";
        operation.high_is_thin = true;
        operation.required = finest_;
        operation.present = [](const Columns& columns, const Moments&) {
            std::vector<float> spacings(columns[0].size());
            std::ranges::transform(columns[0].as<float>(), spacings.begin(),
                                   [](float density) { return 1 / std::sqrt(density); });
            return Columns{Field::from("spacing", spacings)};
        };
        operation.revise = [this](Run& run, const PointView& points, const Columns& fields) {
            if (points.size() > 0)
                run.monitor.timed("judge", [&] { add(run, points, fields[0].as<float>()); });
        };
        operation.conclude = [this](Run& run) { conclude(run); };
        judgement_.coverage.report = run_job(files_.job, operation);
        return std::move(judgement_.coverage);
    }

private:
    void start(Run& run, const PointView& points) {
        regions_.place(run.crs(), points);
        if (judge_ || !regions_.is_placed()) return;
        require_plan(run.crs());
        const std::size_t memory = run.memory.gathered_bytes() / 2;
        judge_.emplace(regions_.regions(), run.units, options_, files_.rasters.empty() ? memory : memory / 2);
        for (const RegionShape& shape : regions_.shapes())
            grow(box_, column_of(scaled(shape.box(), run.units.scale)));
        constexpr double most_cells_across = 4096;
        grid_.emplace(
            std::max({2 * finest_, side(box_, 0) / most_cells_across, side(box_, 1) / most_cells_across}),
            scratch_, memory / 2);
    }

    void add(Run& run, const PointView& points, std::span<const float> spacings) {
        start(run, points);
        if (!judge_) return;
        judge_->add(points, spacings);
        if (files_.rasters.empty()) return;
        const PointView lengths = points.scaled(run.units.scale);
        std::vector<Vector2> positions;
        for (std::size_t row = 0; row < points.size(); ++row) {
            const Vector3 point = lengths[row];
            if (!std::isnan(spacings[row]) && holds(box_, point)) positions.push_back({point[0], point[1]});
            if (positions.size() < 1 << 16 && row + 1 < points.size()) continue;
            grid_->add(positions);
            positions.clear();
        }
    }

    void conclude(Run& run) {
        start(run, {});
        judgement_ = run.monitor.timed("judge", [&] { return judge_->finish(); });
        judge_.reset();
        warn_of_other_coordinates(run, regions_);
        for (std::size_t i = 0; const Region& region : regions_.regions()) {
            if (!judgement_.coverage.regions[i++].upright || region.upright) continue;
            run.monitor.warn()(
                fmt::format("'{:.60}' is taken for a wall, so its ground need not be scanned; its property "
                            "\"upright\" can say otherwise",
                            region.name));
        }
        const Ground ground{.box = box_, .area = side(box_, 0) * side(box_, 1), .cut_at = [this](double) {
                                return std::vector<Vector2>{{box_.min[0], box_.max[0]}};
                            }};
        files_.write(run, judgement_, *grid_, ground, "Points");
        if (run.page) run.page->notes.regions = regions_json(regions_.regions(), run.crs());
    }

    const Files& files_;
    const CoverageOptions& options_;
    PlacedRegions regions_;
    double finest_;
    Box box_ = no_box;  ///< Around the regions, as lengths.
    Scratch scratch_{files_.job.temp_dir};
    std::optional<RegionJudge> judge_;
    std::optional<CountGrid> grid_;
    Judgement judgement_;
};

}  // namespace

Coverage coverage(const Job& job, const CoverageOptions& options) {
    const CoverageOptions required = completed(options);
    const Files files(job, required);
    return required.regions.empty() ? AirborneJob(files, required).run()
                                    : TerrestrialJob(files, required).run();
}

}  // namespace pointcl::survey
