#pragma once

#include <cstdint>
#include <vector>

#include <pointcl/detection.hpp>

namespace pointcl::survey {

/// A frame's points, to a centimetre, which can be thinned evenly again and again without a search. A point's
/// rank is the number of ever coarser grids in which it is the first of its cell.
class RankedPoints {
public:
    struct Point {
        std::array<std::int32_t, 3> steps;
        std::uint32_t rank;
    };

    /// Kept from frame to frame, since fresh memory would cost more than the ranking.
    struct Scratch {
        std::vector<Point> points;
        std::vector<std::uint64_t> keys;
        std::vector<std::uint32_t> rows;
        std::vector<std::uint64_t> taken;
        int first_grid = 0;  ///< The last frame had too many cells in this one, so finer ones are skipped.
    };

    /// Keeps at most `count`, more densely in and near the boxes, and neither invalid points nor wild ones.
    RankedPoints(const PointView& points, const std::vector<Detection>& boxes, std::size_t count,
                 Scratch& scratch);

    /// Keeps the order, and frees the memory of the rest.
    void thin_to(std::size_t count);

    [[nodiscard]] std::size_t size() const { return points_.size(); }
    [[nodiscard]] std::size_t size_before_thinning() const { return size_before_thinning_; }
    void append_to(std::vector<double>& xyz) const;

private:
    Vector3 origin_{};
    std::vector<Point> points_;
    std::size_t size_before_thinning_ = 0;
};

}  // namespace pointcl::survey
