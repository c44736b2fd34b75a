#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include <pointcl/point_view.hpp>

#include "core/floor_divide.hpp"

namespace pointcl::survey {

using GridCell = std::array<std::int64_t, 3>;

/// The cell of side 1 that holds a position, which is under 2^62.
inline GridCell cell_at(const Vector3& position) {
    GridCell cell{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto whole = static_cast<std::int64_t>(position[axis]);
        cell[axis] = whole - (position[axis] < static_cast<double>(whole));
    }
    return cell;
}

/// The square of `side` cells that holds a cell, seen from above.
inline GridCell square_of(const GridCell& cell, std::int64_t side) {
    return {floor_divide(cell[0], side), floor_divide(cell[1], side), 0};
}

/// Numbers cells in the order in which they are added.
class CellNumbers {
public:
    static constexpr std::uint32_t none = UINT32_MAX;

    [[nodiscard]] std::size_t size() const { return cells_.size(); }
    [[nodiscard]] const GridCell& operator[](std::size_t number) const { return cells_[number]; }

    [[nodiscard]] std::uint32_t find(const GridCell& cell) const { return slots_[slot_of(cell)]; }

    /// The cell's number, and whether it is new.
    std::pair<std::uint32_t, bool> add(const GridCell& cell) {
        std::uint32_t& slot = slots_[slot_of(cell)];
        if (slot != none) return {slot, false};
        const auto number = slot = static_cast<std::uint32_t>(cells_.size());
        cells_.push_back(cell);
        if (2 * cells_.size() > slots_.size()) {
            slots_.assign(2 * slots_.size(), none);
            for (std::uint32_t i = 0; i < cells_.size(); ++i) slots_[slot_of(cells_[i])] = i;
        }
        return {number, true};
    }

private:
    [[nodiscard]] std::size_t slot_of(const GridCell& cell) const {
        std::uint64_t hash = 0;
        for (const std::int64_t coordinate : cell) {
            hash = (hash + static_cast<std::uint64_t>(coordinate)) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
        }
        const auto differs = [&](const GridCell& other) {
            return other[0] != cell[0] || other[1] != cell[1] || other[2] != cell[2];
        };
        const std::size_t mask = slots_.size() - 1;
        std::size_t slot = hash & mask;
        while (slots_[slot] != none && differs(cells_[slots_[slot]])) slot = (slot + 1) & mask;
        return slot;
    }

    std::vector<GridCell> cells_;
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, none);
};

}  // namespace pointcl::survey
