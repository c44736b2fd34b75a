#include "survey/coverage/airborne.hpp"

#include <fmt/core.h>

#include "core/vectors.hpp"
#include "core/visit_type.hpp"
#include "io/lower_case.hpp"
#include "survey/coverage/plan_cells.hpp"
#include "survey/coverage/verdict.hpp"
#include "survey/coverage/voids.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t most_lines = 4096, bands_of_a_line = 256;

/// The whole numbers of a LAS field, also under the names that PDAL and CloudCompare give it; none if it is
/// missing.
std::vector<std::int64_t> numbers_of(const Cloud& batch, std::string_view plain_name) {
    const auto field = std::ranges::find_if(batch.fields, [&](const Field& candidate) {
        std::string name = io::lower_case(candidate.name);
        std::erase_if(name, [](char letter) { return letter == '_' || letter == ' '; });
        return candidate.components == 1 &&
               std::string_view(name).substr(name.starts_with("scalar") ? 6 : 0) == plain_name;
    });
    if (field == batch.fields.end()) return {};
    std::vector<std::int64_t> numbers(batch.size());
    visit_type(field->type, [&]<class T>(T) {
        std::ranges::transform(field->as<T>(), numbers.begin(), [](T value) {
            if constexpr (std::is_floating_point_v<T>) value = std::abs(value) < 1e15 ? value : 0;
            return static_cast<std::int64_t>(value);
        });
    });
    return numbers;
}

bool is_noise(std::int64_t las_class) {
    return las_class == 7 || las_class == 18;
}

PulseDensity on_ground(const PulseDensity& counts, const Ground& ground) {
    return {counts.points - ground.strays, counts.pulses - ground.strays, ground.area};
}

}  // namespace

PulseJudge::PulseJudge(const CoverageOptions& options, const io::Units& units,
                       std::vector<RegionShape> boundary, Scratch& scratch, std::size_t memory, io::Warn warn)
    : options_(options),
      units_(units),
      boundary_(std::move(boundary)),
      memory_(memory),
      warn_(std::move(warn)),
      grid_(2 * options.spacing, scratch, memory / 2),
      all_{{}, {options.spacing, 1 << 16}} {}

void PulseJudge::add(const Cloud& batch) {
    if (batch.size() == 0) return;
    const std::vector<std::int64_t> returns = numbers_of(batch, "returnnumber"),
                                    classes = numbers_of(batch, "classification"),
                                    withheld = numbers_of(batch, "withheld"),
                                    sources = numbers_of(batch, "pointsourceid");
    if (returns.empty()) warn_("an input has no return_number, so each of its points counts as a pulse");
    std::vector<std::int64_t> ids, of_pulses;
    pulses_.clear();
    for (std::size_t row = 0; row < batch.size(); ++row) {
        const Vector3 point{batch.xyz[3 * row] * units_.scale[0], batch.xyz[3 * row + 1] * units_.scale[1],
                            batch.xyz[3 * row + 2] * units_.scale[2]};
        if (!vectors::is_finite(point)) continue;
        const auto holds_it = [&](const RegionShape& shape) { return shape.holds(point); };
        if ((!classes.empty() && is_noise(classes[row])) || (!withheld.empty() && withheld[row] != 0) ||
            !grid_.reaches({point[0], point[1]}) ||
            (!boundary_.empty() && std::ranges::none_of(boundary_, holds_it))) {
            ++ignored_;
            continue;
        }
        ++all_.counts.points;
        if (!sources.empty()) ids.push_back(sources[row]);
        if (!returns.empty() && returns[row] > 1) continue;
        pulses_.push_back({point[0], point[1]});
        if (!sources.empty()) of_pulses.push_back(sources[row]);
    }
    all_.counts.pulses += pulses_.size();
    if (boundary_.empty()) all_.footprint.add(pulses_);
    add_lines(ids, of_pulses);
    grid_.add(pulses_);
}

PulseJudge::Line* PulseJudge::line(std::int64_t id) {
    if (const auto found = lines_.find(id); found != lines_.end()) return &found->second;
    if (lines_.size() == most_lines) {
        warn_(fmt::format("point_source_id has over {} values, so it is not taken for flight lines",
                          most_lines));
        has_too_many_lines_ = true;
        lines_.clear();
    }
    if (has_too_many_lines_) return nullptr;
    return &lines_.emplace(id, Line{{}, {options_.spacing, bands_of_a_line}}).first->second;
}

void PulseJudge::add_lines(std::span<const std::int64_t> ids, std::span<const std::int64_t> of_pulses) {
    Line* own = nullptr;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (i == 0 || ids[i] != ids[i - 1]) own = line(ids[i]);
        if (!own) return;
        ++own->counts.points;
    }
    std::map<std::int64_t, std::vector<Vector2>> by_line;
    std::vector<Vector2>* positions = nullptr;
    for (std::size_t i = 0; i < of_pulses.size(); ++i) {
        if (i == 0 || of_pulses[i] != of_pulses[i - 1]) positions = &by_line[of_pulses[i]];
        positions->push_back(pulses_[i]);
    }
    for (const auto& [id, pulses] : by_line) {
        lines_.at(id).counts.pulses += pulses.size();
        lines_.at(id).footprint.add(pulses);
    }
}

double PulseJudge::sweep(Places& places, const std::function<void()>& keep_going) const {
    if (ground_.area == 0) return 0;
    const double side = grid_.side();
    constexpr double cells_per_row = 8;  // about what a row costs, even where it has no ground
    grid_.require_room_for(ground_.area / side / side + cells_per_row * pointcl::side(ground_.box, 1) / side);
    const auto cells_at = [&](std::int64_t y, double cell) {
        return cells_in(ground_.cut_at((static_cast<double>(y) + 0.5) * cell), y, 0, cell);
    };
    VoidFinder voids(side / 2, options_.void_area, places);
    std::uint64_t all = 0, occupied = 0;
    std::vector<CountGrid::Cell> cells;
    for (std::int64_t y = cell_of(ground_.box.min[1] / side); y <= cell_of(ground_.box.max[1] / side); ++y) {
        if (y % 256 == 0) keep_going();
        for (const CellRun& run : cells_at(y, side)) {
            grid_.read(run, cells);
            all += cells.size();
            occupied += std::ranges::count_if(cells, [](CountGrid::Cell cell) { return cell.count > 0; });
        }
        for (const std::int64_t north : {0, 1}) {
            std::vector<CellRun> empty;
            for (const CellRun& run : cells_at(2 * y + north, side / 2)) {
                grid_.read({y, run.begin >> 1, (run.end + 1) >> 1}, cells);
                for (std::int64_t x = run.begin; x < run.end; ++x) {
                    if (cells[(x >> 1) - (run.begin >> 1)].quarters >> (2 * north + (x & 1)) & 1) continue;
                    if (empty.empty() || empty.back().end != x) empty.push_back({run.y, x, x});
                    ++empty.back().end;
                }
            }
            const double middle = (static_cast<double>(2 * y + north) + 0.5) * side / 2;
            voids.add_row(std::move(empty), cells_in(ground_.core_at(middle), 2 * y + north, 0, side / 2));
        }
    }
    voids.add_row({}, {});
    // Ground narrower than a cell may hold no cell's centre.
    return all > 0 ? static_cast<double>(occupied) / static_cast<double>(all) : all_.counts.pulses > 0;
}

Judgement PulseJudge::finish(const std::function<void()>& keep_going) {
    Judgement judgement{.coverage = {.required = options_}, .units = units_};
    Coverage& coverage = judgement.coverage;
    ground_ = boundary_.empty() ? all_.footprint.ground() : ground_within(boundary_, options_.spacing);
    coverage.area_method = boundary_.empty() ? "the outline of the first returns, with the gaps inside it"
                                             : "the boundary that was given";
    coverage.overall = on_ground(all_.counts, ground_);
    coverage.ignored_points = ignored_ + ground_.strays;
    if (ground_.strays > 0)
        warn_(
            fmt::format("{} of the first returns lie apart from the rest, and are ignored", ground_.strays));
    for (const auto& [id, own] : lines_) {
        const bool is_all = boundary_.empty() && own.counts.points == all_.counts.points;
        coverage.flight_lines[id] = is_all ? coverage.overall : on_ground(own.counts, own.footprint.ground());
        keep_going();
    }
    Places places(options_.max_places, memory_ / 8);
    coverage.occupied_fraction = sweep(places, keep_going);
    places.move_to(judgement);
    coverage.density_met = reaches(coverage.overall.pulse_density(), options_.min_density);
    coverage.passed = coverage.density_met && reaches(coverage.occupied_fraction, options_.min_share) &&
                      (coverage.void_count == 0 || options_.allow_voids);
    coverage.verdict = verdict_of(judgement);
    return judgement;
}

}  // namespace pointcl::survey
