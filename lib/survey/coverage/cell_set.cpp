#include "survey/coverage/cell_set.hpp"

#include <algorithm>
#include <map>

#include "survey/coverage/groups.hpp"

namespace pointcl::survey {
namespace {

CellRun coarser(const CellRun& run, int shift) {
    return {run.y >> shift, run.begin >> shift, ((run.end - 1) >> shift) + 1};
}

/// The parts of ordered runs that hang together by the sides of their cells.
std::map<std::size_t, std::vector<CellRun>> parts_of(std::span<const CellRun> runs) {
    Groups groups(runs.size());
    for (std::size_t below = 0, row = 0, end = 0; row < runs.size(); below = row, row = end) {
        while (end < runs.size() && runs[end].y == runs[row].y) ++end;
        if (runs[below].y + 1 != runs[row].y) continue;
        for_each_overlap(runs.subspan(below, row - below), runs.subspan(row, end - row),
                         [&](std::size_t i, std::size_t j) { groups.join(below + i, row + j); });
    }
    std::map<std::size_t, std::vector<CellRun>> parts;
    for (std::size_t i = 0; i < runs.size(); ++i) parts[groups.of(i)].push_back(runs[i]);
    return parts;
}

/// The rings of one part, in cells: the outline anticlockwise, then the holes.
Polygon trace(const std::vector<CellRun>& runs) {
    // Run i has the sides 2i, walked south, and 2i + 1, walked north. Along each line of the grid, the ends
    // of sides pair up in order. Where cells touch by a corner, west sides go first, so no ring meets itself.
    struct End {
        std::int64_t y;
        std::int64_t x;
        bool is_east;
        bool is_start;
        std::size_t side;

        auto operator<=>(const End&) const = default;
    };
    std::vector<End> ends;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        const auto [y, west, east] = runs[i];
        ends.insert(ends.end(), {{y + 1, west, false, true, 2 * i},
                                 {y, west, false, false, 2 * i},
                                 {y, east, true, true, 2 * i + 1},
                                 {y + 1, east, true, false, 2 * i + 1}});
    }
    std::ranges::sort(ends);
    std::vector<std::size_t> exits(2 * runs.size());
    for (std::size_t i = 0; i < ends.size(); ++i) {
        if (!ends[i].is_start) exits[ends[i].side] = i;
    }

    Polygon rings;
    std::vector<bool> is_walked(exits.size());
    for (std::size_t first = 0; first < exits.size(); ++first) {
        if (!is_walked[first]) rings.emplace_back();
        for (std::size_t side = first; !is_walked[side]; side = ends[exits[side] ^ 1].side) {
            is_walked[side] = true;
            const End &from = ends[exits[side]], &to = ends[exits[side] ^ 1];
            if (from.x == to.x) continue;
            for (const End* end : {&from, &to})
                rings.back().push_back({static_cast<double>(end->x), static_cast<double>(end->y)});
        }
    }
    return rings;
}

}  // namespace

void join_runs(std::vector<CellRun>& runs) {
    std::ranges::sort(runs);
    std::size_t kept = 0;
    for (const CellRun& run : runs) {
        if (kept > 0 && runs[kept - 1].y == run.y && runs[kept - 1].end >= run.begin) {
            runs[kept - 1].end = std::max(runs[kept - 1].end, run.end);
        } else {
            runs[kept++] = run;
        }
    }
    runs.resize(kept);
}

void CellSet::add(const CellRun& run) {
    runs_.push_back(coarser(run, shift_));
    if (runs_.size() > 2 * most_runs) limit_to(most_runs);
}

void CellSet::add(CellSet other) {
    if (other.runs_.size() > runs_.size()) std::swap(*this, other);
    while (shift_ < other.shift_) coarsen();
    for (const CellRun& run : other.runs_) runs_.push_back(coarser(run, shift_ - other.shift_));
    if (runs_.size() > 2 * most_runs) limit_to(most_runs);
}

void CellSet::limit_to(std::size_t runs) {
    join_runs(runs_);
    // No cell reaches across the origin, so a shape may always need two rows.
    while (runs_.size() > std::clamp<std::size_t>(runs, 2, most_runs)) coarsen();
    runs_.shrink_to_fit();
}

void CellSet::coarsen() {
    ++shift_;
    for (CellRun& run : runs_) run = coarser(run, 1);
    join_runs(runs_);
}

bool CellSet::surely_holds(const Vector2& position) const {
    const std::int64_t x = cell_of((position[0] - origin_[0]) / side_),
                       y = cell_of((position[1] - origin_[1]) / side_);
    return shift_ == 0 && std::ranges::any_of(runs_, [&](const CellRun& run) {
               return run.y == y && x >= run.begin && x < run.end;
           });
}

std::vector<Polygon> CellSet::outline(const Vector3& scale) const {
    std::vector<CellRun> runs = runs_;
    join_runs(runs);
    std::vector<Polygon> polygons;
    for (const auto& [first, part] : parts_of(runs)) {
        for (Ring& ring : polygons.emplace_back(trace(part))) {
            for (Vector2& corner : ring) {
                for (const std::size_t axis : {0, 1})
                    corner[axis] =
                        coordinate_of(origin_[axis] + std::ldexp(corner[axis], shift_) * side_, scale[axis]);
            }
        }
    }
    return polygons;
}

}  // namespace pointcl::survey
