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

std::vector<double> PlanCells::shares_in(const RegionShape& shape, std::size_t y) const {
    // A region may be far narrower than a cell.
    const double bottom = box_.min[1] + static_cast<double>(y) * side_,
                 height = std::min(side_, shape.box().max[1] - bottom),
                 width = 2 * shape.plan_area() / shape.perimeter();
    const auto cuts = static_cast<int>(std::clamp(std::ceil(8 * height / width), 1.0, 64.0));
    std::vector<double> shares(size_[0]);
    for (int cut = 0; cut < cuts; ++cut) {
        for (const auto& [low, high] : shape.cut_at(bottom + (cut + 0.5) * height / cuts)) {
            const double from = (low - box_.min[0]) / side_, to = (high - box_.min[0]) / side_;
            for (std::size_t x = index(low, 0); x <= index(high, 0); ++x) {
                const auto west = static_cast<double>(x);
                shares[x] += (std::min(to, west + 1) - std::max(from, west)) * height / side_ / cuts;
            }
        }
    }
    constexpr double rounding = 1e-5;
    std::ranges::replace_if(
        shares, [](double share) { return share < rounding; }, 0);
    return shares;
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

std::vector<Unscanned> PlanCells::empty_in(const RegionShape& shape, double reach) const {
    const auto for_each_cell = [&](const auto& use) {
        for (std::int64_t y = 0; std::cmp_less(y, size_[1]); ++y) {
            const std::vector<double> shares = shares_in(shape, y);
            for (std::int64_t x = 0; x < std::ssize(shares); ++x) {
                if (shares[x] > 0) use(Unscanned{{y, x, x + 1}, shares[x]}, y * size_[0] + x);
            }
        }
    };
    std::vector<bool> in_gap(marks_.size(), true);
    if (reach > 0) {
        const auto radius = static_cast<std::size_t>(std::ceil(reach / side_));
        const std::vector<bool> near = grown(marks_, radius);
        std::vector<bool> far(marks_.size());
        for_each_cell([&](const Unscanned&, std::size_t cell) { far[cell] = !near[cell]; });
        in_gap = grown(far, radius);
    }
    std::vector<Unscanned> runs;
    for_each_cell([&](const Unscanned& one, std::size_t cell) {
        if (marks_[cell] || !in_gap[cell]) return;
        const bool goes_on = !runs.empty() && runs.back().cells.y == one.cells.y &&
                             runs.back().cells.end == one.cells.begin && runs.back().share == one.share;
        goes_on ? void(++runs.back().cells.end) : runs.push_back(one);
    });
    return runs;
}

}  // namespace pointcl::survey
