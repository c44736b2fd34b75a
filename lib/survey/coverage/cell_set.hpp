#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "survey/regions/regions.hpp"

namespace pointcl::survey {

/// The cell of side 1 that holds a position. Rounding must not take a lattice's points out of their cells.
inline std::int64_t cell_of(double position) {
    position += 1e-6;
    const auto whole = static_cast<std::int64_t>(position);
    return whole - (position < static_cast<double>(whole));
}

/// Cells `begin` up to `end` of row `y`.
struct CellRun {
    std::int64_t y = 0;
    std::int64_t begin = 0;
    std::int64_t end = 0;

    auto operator<=>(const CellRun&) const = default;
};

/// Calls `use` with the places of each two runs, one from each ordered row, that share a column.
template <class Use>
void for_each_overlap(std::span<const CellRun> row, std::span<const CellRun> other, const Use& use) {
    for (std::size_t i = 0, j = 0; i < row.size() && j < other.size();) {
        if (row[i].begin < other[j].end && other[j].begin < row[i].end) use(i, j);
        ++(row[i].end < other[j].end ? i : j);
    }
}

/// Sorts runs, and joins those that touch within a row.
void join_runs(std::vector<CellRun>& runs);

/// A shape made of square cells, in bounded memory: an intricate one gets larger cells, which still cover it.
class CellSet {
public:
    CellSet() = default;
    CellSet(const Vector2& origin, double side) : origin_(origin), side_(side) {}

    void add(const CellRun& run);
    void add(CellSet other);
    void limit_to(std::size_t runs);

    [[nodiscard]] std::size_t run_count() const { return runs_.size(); }
    /// False also where the cells have been enlarged.
    [[nodiscard]] bool surely_holds(const Vector2& position) const;

    /// Valid polygons, with positions divided by `scale`.
    [[nodiscard]] std::vector<Polygon> outline(const Vector3& scale) const;

private:
    static constexpr std::size_t most_runs = 4096;

    void coarsen();

    Vector2 origin_{};
    double side_ = 1;
    int shift_ = 0;
    std::vector<CellRun> runs_;
};

/// A length as a coordinate, without the noise that arithmetic leaves in the last digits.
inline double coordinate_of(double length, double scale) {
    return std::round(length / scale * 1e7) / 1e7;
}

}  // namespace pointcl::survey
