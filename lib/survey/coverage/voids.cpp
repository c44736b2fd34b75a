#include "survey/coverage/voids.hpp"

#include "survey/coverage/groups.hpp"

namespace pointcl::survey {
namespace {

Vector2 middle_of(const CellRun& run) {
    return {static_cast<double>(run.begin + run.end) / 2, static_cast<double>(run.y) + 0.5};
}

}  // namespace

void VoidFinder::Open::add(const CellRun& run) {
    const auto length = static_cast<double>(run.end - run.begin);
    const auto [x, y] = middle_of(run);
    cells.add(run);
    count += length, sum[0] += length * x, sum[1] += length * y;
    grow(box, Box{{x - length / 2, y - 0.5}, {x + length / 2, y + 0.5}});
    if (run.end - run.begin > widest.end - widest.begin) widest = run;
}

void VoidFinder::Open::add(Open other) {
    cells.add(std::move(other.cells));
    count += other.count, sum[0] += other.sum[0], sum[1] += other.sum[1];
    in_core += other.in_core;
    grow(box, other.box);
    if (other.widest.end - other.widest.begin > widest.end - widest.begin) widest = other.widest;
}

void VoidFinder::add_row(std::vector<CellRun> empty, std::vector<CellRun> core) {
    std::vector<CellRun> windows;  // between the last row and this one
    for_each_overlap(last_empty_, empty, [&](std::size_t i, std::size_t j) {
        const CellRun both{empty[j].y, std::max(last_empty_[i].begin, empty[j].begin),
                           std::min(last_empty_[i].end, empty[j].end)};
        if (both.end - both.begin >= 2) windows.push_back(both);
    });
    std::vector<CellRun> row = std::exchange(last_windows_, windows);
    for (const CellRun& window : windows) row.push_back({last_empty_[0].y, window.begin, window.end});
    join_runs(row);
    label(std::move(row));
    if (empty.empty()) label({});
    last_empty_ = std::move(empty);
    last_core_ = std::move(core);
}

void VoidFinder::label(std::vector<CellRun> row) {
    // The row's runs come first, so a group that goes on is known by one of them.
    Groups groups(row.size() + open_.size());
    for_each_overlap(row, last_row_,
                     [&](std::size_t i, std::size_t j) { groups.join(i, row.size() + owners_[j]); });
    std::vector<Open> next;
    owners_.resize(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
        const std::size_t first = groups.of(i);
        owners_[i] = first == i ? next.size() : owners_[first];
        if (first == i) next.push_back({CellSet({}, side_)});
    }
    for (std::size_t i = 0; i < open_.size(); ++i) {
        const std::size_t first = groups.of(row.size() + i);
        first < row.size() ? next[owners_[first]].add(std::move(open_[i])) : close(std::move(open_[i]));
    }
    for (std::size_t i = 0; i < row.size(); ++i) next[owners_[i]].add(row[i]);
    for_each_overlap(row, last_core_, [&](std::size_t i, std::size_t j) {
        next[owners_[i]].in_core +=
            std::min(row[i].end, last_core_[j].end) - std::max(row[i].begin, last_core_[j].begin);
    });
    open_ = std::move(next);
    last_row_ = std::move(row);
}

void VoidFinder::close(Open found) {
    const double area = found.count * side_ * side_;
    if (!reaches(area, least_area_) || found.in_core < 4) return;
    Vector2 centre{found.sum[0] / found.count * side_, found.sum[1] / found.count * side_};
    if (!found.cells.surely_holds(centre))
        centre = {middle_of(found.widest)[0] * side_, middle_of(found.widest)[1] * side_};
    places_.add({area, {centre[0], centre[1], NAN}, scaled(found.box, {side_, side_, NAN})},
                std::move(found.cells));
}

}  // namespace pointcl::survey
