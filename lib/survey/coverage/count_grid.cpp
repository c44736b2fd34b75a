#include "survey/coverage/count_grid.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace pointcl::survey {

CountGrid::CountGrid(double side, Scratch& scratch, std::size_t memory)
    : side_(side),
      per_quarter_(2 / side),
      scratch_(scratch),
      most_loaded_(std::max<std::size_t>(4, memory / page_cells / sizeof(Cell))) {}

void CountGrid::require_room_for(double cells) const {
    if (cells <= 0x1p27 + 256 * static_cast<double>(points_)) return;
    fail(ErrorCode::invalid_argument,
         "coverage: a spacing of {:g} is far too fine for this ground, which would have over {:.3g} cells "
         "for {} "
         "points; check the spacing and the unit",
         side_ / 2, cells, points_);
}

CountGrid::Cell* CountGrid::load(const Key& key) {
    Page& page = pages_[key];
    if (!page.cells.empty()) return page.cells.data();
    require_room_for(static_cast<double>(pages_.size() * page_cells));
    if (loaded_.size() == most_loaded_) {
        Page& oldest = *loaded_.front();
        loaded_.pop_front();
        if (!oldest.block) oldest.block.emplace(scratch_, page_cells * sizeof(Cell));
        oldest.block->write(0, std::as_bytes(std::span(oldest.cells)));
        page.cells.swap(oldest.cells);
    }
    page.cells.assign(page_cells, {});
    if (page.block) page.block->read(0, std::as_writable_bytes(std::span(page.cells)));
    loaded_.push_back(&page);
    return page.cells.data();
}

void CountGrid::add(std::span<Vector2> positions) {
    points_ += positions.size();
    if (pages_.size() > most_loaded_)  // so that each page comes from disk only once
        std::ranges::sort(positions, {},
                          [&](const Vector2& position) { return page_of(quarter_of(position)); });
    Cell* cells = nullptr;
    Key last{};
    for (const Vector2& position : positions) {
        const auto [x, y] = quarter_of(position);
        if (const Key key = page_of({x, y}); !cells || key[0] != last[0] || key[1] != last[1])
            cells = load(last = key);
        Cell& cell = cells[((y >> 1) & (page_side - 1)) * page_side + ((x >> 1) & (page_side - 1))];
        cell.count += cell.count < most_in_cell;
        cell.quarters |= 1U << (2 * (y & 1) + (x & 1));
    }
}

void CountGrid::read(const CellRun& run, std::span<Cell> cells) const {
    for (std::int64_t x = run.begin, count = 0; x < run.end; x += count) {
        count = std::min(run.end - x, page_side - (x & (page_side - 1)));
        const auto found = pages_.find({x >> page_shift, run.y >> page_shift});
        if (found == pages_.end()) continue;
        const Page& page = found->second;
        const std::int64_t first = (run.y & (page_side - 1)) * page_side + (x & (page_side - 1));
        const std::span<Cell> part = cells.subspan(x - run.begin, count);
        page.cells.empty() ? page.block->read(first * sizeof(Cell), std::as_writable_bytes(part))
                           : void(std::copy_n(page.cells.begin() + first, count, part.begin()));
    }
}

void CountGrid::read(const CellRun& run, std::vector<Cell>& cells) const {
    cells.assign(run.end - run.begin, {});
    read(run, std::span(cells));
}

std::uint32_t CountGrid::count_at(const Vector2& position) const {
    Cell cell{};
    if (!reaches(position)) return 0;
    const auto [x, y] = quarter_of(position);
    read({y >> 1, x >> 1, (x >> 1) + 1}, std::span(&cell, 1));
    return cell.count;
}

}  // namespace pointcl::survey
