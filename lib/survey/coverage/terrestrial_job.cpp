// Takes the spacings of a terrestrial survey, or its tallies, and has its regions judged.

#include "core/fail.hpp"
#include "survey/coverage/job.hpp"
#include "survey/coverage/terrestrial.hpp"

namespace pointcl::survey {
namespace {

class TerrestrialJob {
public:
    TerrestrialJob(const CoverageFiles& files, const CoverageOptions& options)
        : files_(files),
          options_(options),
          regions_(options.regions),
          finest_(finest_spacing(regions_.regions(), options)) {}

    Coverage run() {
        Operation operation = spacing_operation();
        operation.conclude = [this](Run& run) { conclude(run); };
        judgement_.coverage.report = run_job(files_.job, operation);
        return std::move(judgement_.coverage);
    }

    std::string tally() {
        std::string bytes;
        Operation operation = spacing_operation();
        operation.conclude = [&](Run& run) {
            JudgeState state{regions_.anchor()};
            if (judge_)
                state.write = [&](TallyWriter& tally) { grid_->write_to(tally), judge_->write_to(tally); };
            bytes = write_tally(run, files_.signature, state);
        };
        run_job(files_.job, operation);
        return bytes;
    }

    Coverage gather(const TallyOf& tally_of) {
        if (!files_.job.outputs.empty()) {
            fail(ErrorCode::invalid_argument,
                 "{}: this page shows each point's spacing, which tallies do not hold",
                 files_.job.outputs.front().string());
        }
        Operation operation = spacing_operation();
        operation.needs_device = false;
        operation.conclude = [](Run&) {};  // makes the memory plan leave room for the judge
        Run run(files_.job, operation);
        run.monitor.supervise([&] {
            read_tallies(run, files_.signature, tally_of, [&](const PointView& anchor, TallyReader& tally) {
                start(run, anchor);
                grid_->add_from(tally);
                judge_->add_from(tally);
            });
            conclude(run);
        });
        judgement_.coverage.report = run.finish();
        return std::move(judgement_.coverage);
    }

private:
    Operation spacing_operation() {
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
        return operation;
    }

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

    const CoverageFiles& files_;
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

Coverage judge_terrestrial(const CoverageFiles& files, const CoverageOptions& options,
                           const TallyOf& tally_of) {
    TerrestrialJob job(files, options);
    return tally_of ? job.gather(tally_of) : job.run();
}

std::string tally_terrestrial(const CoverageFiles& files, const CoverageOptions& options) {
    return TerrestrialJob(files, options).tally();
}

}  // namespace pointcl::survey
