#include "survey/coverage/plan_cells.hpp"

#include <algorithm>

namespace pointcl::survey {

std::vector<CellRun> cells_in(const std::vector<Vector2>& ranges, std::int64_t y, double origin,
                              double side) {
    std::vector<CellRun> runs;
    for (const auto& [low, high] : ranges) {
        const CellRun run{y, -cell_of(0.5 - (low - origin) / side), cell_of((high - origin) / side + 0.5)};
        if (run.begin < run.end) runs.push_back(run);
    }
    join_runs(runs);
    return runs;
}

PlanCells::PlanCells(const Box& box, double side) : box_(box), side_(side) {
    for (const std::size_t axis : {0, 1}) {
        size_[axis] = cell_of((box.max[axis] - box.min[axis]) / side) + 1;
        box_.max[axis] = box.min[axis] + static_cast<double>(size_[axis]) * side;
    }
    marks_.resize(size_[0] * size_[1]);
}

std::size_t PlanCells::marked() const {
    return std::count(marks_.begin(), marks_.end(), true);
}

std::vector<bool> PlanCells::grown(std::vector<bool> cells, std::size_t radius) const {
    for (const std::size_t axis : {0, 1}) {
        const std::vector<bool> before = cells;
        const std::size_t along = axis == 0 ? 1 : size_[0], across = axis == 0 ? size_[0] : 1;
        for (std::size_t line = 0; line < size_[1 - axis]; ++line) {
            for (std::size_t i = 0, done = 0; i < size_[axis]; ++i) {
                if (!before[line * across + i * along]) continue;
                for (done = std::max(done, i - std::min(i, radius));
                     done < std::min(size_[axis], i + radius + 1); ++done)
                    cells[line * across + done * along] = true;
            }
        }
    }
    return cells;
}

std::vector<CellRun> PlanCells::empty_in(const RegionShape& shape, double reach) const {
    const auto for_each_cell = [&](const auto& use) {
        for (std::int64_t y = 0; std::cmp_less(y, size_[1]); ++y) {
            const double middle = box_.min[1] + (static_cast<double>(y) + 0.5) * side_;
            for (const CellRun& run : cells_in(shape.cut_at(middle), y, box_.min[0], side_)) {
                for (std::int64_t x = run.begin; x < run.end; ++x) use(x, y, y * size_[0] + x);
            }
        }
    };
    std::vector<bool> in_gap(marks_.size(), true);
    if (reach > 0) {
        const auto radius = static_cast<std::size_t>(std::ceil(reach / side_));
        const std::vector<bool> near = grown(marks_, radius);
        std::vector<bool> far(marks_.size());
        for_each_cell([&](std::int64_t, std::int64_t, std::size_t cell) { far[cell] = !near[cell]; });
        in_gap = grown(far, radius);
    }
    std::vector<CellRun> runs;
    for_each_cell([&](std::int64_t x, std::int64_t y, std::size_t cell) {
        if (marks_[cell] || !in_gap[cell]) return;
        if (runs.empty() || runs.back().y != y || runs.back().end != x) runs.push_back({y, x, x});
        ++runs.back().end;
    });
    return runs;
}

}  // namespace pointcl::survey
