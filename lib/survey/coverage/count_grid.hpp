#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "survey/coverage/cell_set.hpp"
#include "survey/coverage/tally_archive.hpp"
#include "survey/job/scratch.hpp"

namespace pointcl::survey {

/// Counts points in square cells, over any extent. What does not fit in memory goes to disk.
class CountGrid {
public:
    struct Cell {
        std::uint32_t count : 28;
        std::uint32_t quarters : 4;  ///< Bit 2 * north + east is set if that quarter holds a point.
    };

    /// The cells' corners lie on multiples of their side.
    CountGrid(double side, Scratch& scratch, std::size_t memory);

    [[nodiscard]] double side() const { return side_; }
    /// Whether a position is near enough to the origin to have a cell.
    [[nodiscard]] bool reaches(const Vector2& position) const {
        return std::abs(position[0]) < 0x1p40 * side_ && std::abs(position[1]) < 0x1p40 * side_;
    }
    /// Throws if that many cells are out of all proportion to the points.
    void require_room_for(double cells) const;

    /// It may reorder the positions.
    void add(std::span<Vector2> positions);
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    void read(const CellRun& run, std::vector<Cell>& cells) const;
    [[nodiscard]] std::uint32_t count_at(const Vector2& position) const;

private:
    static constexpr std::uint32_t most_in_cell = (1 << 28) - 1;
    static constexpr int page_shift = 6;
    static constexpr std::int64_t page_side = 1 << page_shift, page_cells = page_side * page_side;
    using Key = std::array<std::int64_t, 2>;
    struct KeyHash {
        std::size_t operator()(const Key& key) const noexcept {
            return key[0] * 0x9e3779b97f4a7c15U + key[1];
        }
    };
    struct Page {
        std::vector<Cell> cells;  ///< Empty while it is on disk.
        std::optional<Scratch::Block> block;
    };

    [[nodiscard]] Key quarter_of(const Vector2& position) const {
        return {cell_of(position[0] * per_quarter_), cell_of(position[1] * per_quarter_)};
    }
    static Key page_of(const Key& quarter) {
        return {quarter[0] >> (page_shift + 1), quarter[1] >> (page_shift + 1)};
    }
    Cell* load(const Key& key);
    void read(const CellRun& run, std::span<Cell> cells) const;

    double side_;
    double per_quarter_;
    Scratch& scratch_;
    std::size_t most_loaded_;
    std::uint64_t points_ = 0;
    std::unordered_map<Key, Page, KeyHash> pages_;
    std::deque<Page*> loaded_;
};

}  // namespace pointcl::survey
