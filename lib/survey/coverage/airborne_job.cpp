// Reads an airborne survey, or its tallies, and has it judged.

#include "survey/coverage/airborne.hpp"
#include "survey/coverage/job.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/stream.hpp"

namespace pointcl::survey {
namespace {

std::vector<RegionShape> shapes_as_lengths(const std::vector<Region>& regions, const io::Units& units) {
    std::vector<RegionShape> shapes;
    shapes.reserve(regions.size());
    for (const Region& region : regions)
        shapes.emplace_back(scaled({.polygons = region.polygons}, units.scale));
    return shapes;
}

class AirborneJob {
public:
    AirborneJob(const CoverageFiles& files, const CoverageOptions& options)
        : files_(files), options_(options) {
        if (!options.boundary.empty()) boundary_.emplace(options.boundary);
    }

    Coverage run(const TallyOf& tally_of) {
        Judgement judgement;
        run_.monitor.supervise([&] {
            tally_of ? gather(tally_of) : read();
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

    std::string tally() {
        run_.monitor.supervise([&] { read(); });
        JudgeState state{boundary_ ? boundary_->anchor() : Vector3{}};
        if (judge_) state.write = [&](TallyWriter& tally) { judge_->write_to(tally); };
        return write_tally(run_, files_.signature, state);
    }

private:
    void read() {
        stream_inputs(
            run_, [&](const Cloud& batch) { add(batch); },
            [&](const Input& input) { run_.check_coordinates(input); });
    }

    void gather(const TallyOf& tally_of) {
        read_tallies(run_, files_.signature, tally_of, [&](const PointView& anchor, TallyReader& tally) {
            start(anchor);
            judge_->add_from(tally);
        });
        if (!run_.page) return;
        start({});
        constexpr std::size_t rows = 1 << 16;
        for (const Input& input : run_.inputs) {
            Batches(input, run_.read_options(true)).for_each(rows, [&](const Cloud& batch) {
                if (batch.size() > 0) add_to_page(run_, batch);
            });
        }
    }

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

    const CoverageFiles& files_;
    const CoverageOptions& options_;
    std::optional<PlacedRegions> boundary_;
    /// `conclude` only makes the memory plan leave room for the judge.
    const Operation operation_{.needs_device = false, .conclude = [](Run&) {}};
    Run run_{files_.job, operation_};
    std::optional<PulseJudge> judge_;
};

}  // namespace

Coverage judge_airborne(const CoverageFiles& files, const CoverageOptions& options, const TallyOf& tally_of) {
    return AirborneJob(files, options).run(tally_of);
}

std::string tally_airborne(const CoverageFiles& files, const CoverageOptions& options) {
    return AirborneJob(files, options).tally();
}

}  // namespace pointcl::survey
