// The state of each part of a judge, as a tally holds it. Adding one equals adding its points.

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/unordered_map.hpp>
#include <cereal/types/vector.hpp>

#include "core/fail.hpp"
#include "survey/coverage/airborne.hpp"
#include "survey/coverage/terrestrial.hpp"

namespace pointcl::survey {
namespace {

template <class Value>
Value next(TallyReader& tally) {
    Value value{};
    tally(value);
    return value;
}

void require_same(bool is_same) {
    if (is_same) return;
    fail(ErrorCode::invalid_argument,
         "coverage: a tally has other regions or other cells; make all with the same files and memory limit");
}

}  // namespace

void Hull::write_to(TallyWriter& tally) const {
    tally(rim_);
}

void Hull::add_from(TallyReader& tally) {
    add(next<std::vector<Vector2>>(tally));
}

void Bands::write_to(TallyWriter& tally) const {
    tally(per_width_, pages_);
}

void Bands::add_from(TallyReader& tally) {
    Bands other(1, 0);
    tally(other.per_width_, other.pages_);
    while (per_width_ > other.per_width_) widen();
    while (other.per_width_ > per_width_) other.widen();
    for (const auto& [key, page] : other.pages_) {
        Page& own = pages_[key];
        for (std::int64_t i = 0; i < page_size; ++i) own[i].add(page[i]);
    }
    while (pages_.size() > most_pages_) widen();
}

void Footprint::write_to(TallyWriter& tally) const {
    tally(points_);
    hull_.write_to(tally);
    rows_.write_to(tally);
    columns_.write_to(tally);
}

void Footprint::add_from(TallyReader& tally) {
    points_ += next<std::uint64_t>(tally);
    hull_.add_from(tally);
    rows_.add_from(tally);
    columns_.add_from(tally);
}

void CountGrid::write_to(TallyWriter& tally) const {
    tally(side_, points_, std::uint64_t{pages_.size()});
    std::vector<Cell> row;
    std::vector<std::uint32_t> packed;
    for (const auto& [key, page] : pages_) {
        packed.clear();
        for (std::int64_t y = 0; y < page_side; ++y) {
            read({key[1] * page_side + y, key[0] * page_side, (key[0] + 1) * page_side}, row);
            for (const Cell cell : row) packed.push_back(std::uint32_t{cell.count} << 4 | cell.quarters);
        }
        tally(key, packed);
    }
}

void CountGrid::add_from(TallyReader& tally) {
    require_same(next<double>(tally) == side_);
    points_ += next<std::uint64_t>(tally);
    for (auto pages = next<std::uint64_t>(tally); pages > 0; --pages) {
        Cell* cells = load(next<Key>(tally));
        const auto packed = next<std::vector<std::uint32_t>>(tally);
        for (std::int64_t i = 0; i < page_cells; ++i) {
            cells[i].count = std::min(most_in_cell, cells[i].count + (packed.at(i) >> 4));
            cells[i].quarters |= packed[i] & 15;
        }
    }
}

void PulseJudge::write_to(TallyWriter& tally) const {
    const auto write_line = [&](const Line& own) {
        tally(own.counts.points, own.counts.pulses);
        own.footprint.write_to(tally);
    };
    grid_.write_to(tally);
    write_line(all_);
    tally(ignored_, has_too_many_lines_, std::uint64_t{lines_.size()});
    for (const auto& [id, own] : lines_) {
        tally(id);
        write_line(own);
    }
}

void PulseJudge::add_from(TallyReader& tally) {
    const auto add_line = [&](Line& own) {
        own.counts.points += next<std::uint64_t>(tally);
        own.counts.pulses += next<std::uint64_t>(tally);
        own.footprint.add_from(tally);
    };
    grid_.add_from(tally);
    add_line(all_);
    ignored_ += next<std::uint64_t>(tally);
    has_too_many_lines_ |= next<bool>(tally);
    if (has_too_many_lines_) lines_.clear();
    for (auto lines = next<std::uint64_t>(tally); lines > 0; --lines) {
        Line* own = line(next<std::int64_t>(tally));
        if (!own) return;  // nothing follows the lines
        add_line(*own);
    }
}

void PlanCells::write_to(TallyWriter& tally) const {
    tally(side_, marks_);
}

void PlanCells::add_from(TallyReader& tally) {
    require_same(next<double>(tally) == side_);
    const auto other = next<std::vector<bool>>(tally);
    require_same(other.size() == marks_.size());
    for (std::size_t cell = 0; cell < other.size(); ++cell) marks_[cell] = marks_[cell] || other[cell];
}

void Patches::write_to(TallyWriter& tally) const {
    tally(cells_across_, patches_);
}

void Patches::add_from(TallyReader& tally) {
    Patches other(origin_, cell_, 0);
    tally(other.cells_across_, other.patches_);
    while (cells_across_ < other.cells_across_) coarsen();
    while (other.cells_across_ < cells_across_) other.coarsen();
    for (const auto& [key, patch] : other.patches_) patches_[key].add(patch);
}

// A tile lies in few of a site's regions, so the others are left out.
void RegionJudge::write_to(TallyWriter& tally) const {
    tally(std::uint64_t{tallies_.size()});
    for (const Tally& region : tallies_) {
        const bool has_points = region.plan.has_marks();
        tally(has_points);
        if (!has_points) continue;
        tally(region.points, region.surface);
        region.plan.write_to(tally);
        region.patches.write_to(tally);
    }
}

void RegionJudge::add_from(TallyReader& tally) {
    require_same(next<std::uint64_t>(tally) == tallies_.size());
    for (Tally& region : tallies_) {
        if (!next<bool>(tally)) continue;
        region.points += next<std::uint64_t>(tally);
        region.surface.add(next<Surface>(tally));
        region.plan.add_from(tally);
        region.patches.add_from(tally);
        keep_to_memory();
    }
}

}  // namespace pointcl::survey
