#pragma once

#include <algorithm>

#include "survey/coverage/cell_set.hpp"
#include "survey/coverage/tally_archive.hpp"
#include "survey/regions/shape.hpp"

namespace pointcl::survey {

/// The cells of one row whose centres lie in ordered ranges, of which `origin` is the start of cell 0.
std::vector<CellRun> cells_in(const std::vector<Vector2>& ranges, std::int64_t y, double origin, double side);

struct Unscanned {
    CellRun cells;
    double share = 0;  ///< Of each cell, that lies in the region.
};

/// Which cells of a region's plan hold a point.
class PlanCells {
public:
    PlanCells(const Box& box, double side);

    [[nodiscard]] double side() const { return side_; }
    /// The region's box, grown to whole cells.
    [[nodiscard]] const Box& box() const { return box_; }

    void mark(const Vector3& point) { marks_[index(point[1], 1) * size_[0] + index(point[0], 0)] = true; }
    [[nodiscard]] bool has_marks() const {
        return std::find(marks_.begin(), marks_.end(), true) != marks_.end();
    }
    void write_to(TallyWriter& tally) const;
    void add_from(TallyReader& tally);

    /// The cells that reach into the shape and hold no point. With a `reach`, only in gaps over twice as
    /// wide.
    [[nodiscard]] std::vector<Unscanned> empty_in(const RegionShape& shape, double reach = 0) const;

private:
    [[nodiscard]] std::size_t index(double position, std::size_t axis) const {
        return std::min<std::size_t>(cell_of((position - box_.min[axis]) / side_), size_[axis] - 1);
    }
    [[nodiscard]] std::vector<double> shares_in(const RegionShape& shape, std::size_t y) const;
    [[nodiscard]] std::vector<bool> grown(std::vector<bool> cells, std::size_t radius) const;

    Box box_;
    double side_;
    std::array<std::size_t, 2> size_{};
    std::vector<bool> marks_;
};

}  // namespace pointcl::survey
