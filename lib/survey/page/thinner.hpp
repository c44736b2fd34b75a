#pragma once

#include <cstdint>
#include <vector>

#include <pointcl/cloud.hpp>

#include "survey/page/cells.hpp"

namespace pointcl::survey {

/// Thins a stream of points evenly, in bounded memory. Space is cut into cells, just large enough for the
/// budget, and each keeps one point. So dense parts lose points, and sparse parts lose none.
class Thinner {
public:
    struct Thinned {
        Cloud cloud;                      ///< Valid points, in the order they came.
        std::vector<std::uint64_t> rows;  ///< Their places among all the points that were added.
        double cell = 0;                  ///< The longest side of a cell, as a length; 0 if none was dropped.
    };

    /// `scale` turns coordinates into lengths. If `fields` names any, the others are left out.
    Thinner(std::size_t budget, const Vector3& scale, std::vector<std::string> fields = {})
        : budget_(budget), scale_(scale), wanted_(std::move(fields)) {}

    /// About the most memory for each point of the budget, if a point with its fields takes `point_bytes`.
    static std::size_t bytes_per_point(std::size_t point_bytes);

    /// A field that only some batches have is NaN in the others.
    void add(const Cloud& batch);

    /// More may be added afterwards.
    [[nodiscard]] Thinned result() const;

    [[nodiscard]] std::uint64_t points() const { return points_; }
    [[nodiscard]] std::uint64_t valid_points() const { return valid_points_; }

private:
    struct Move {
        std::uint32_t slot;
        std::size_t row;
    };

    [[nodiscard]] std::size_t capacity() const { return budget_ / 4 * 9 + 16; }
    void adopt_fields(const Cloud& batch);
    void copy_fields(const Cloud& batch, const std::vector<Move>& moves);
    void coarsen();
    [[nodiscard]] int coarsest_level_over_budget() const;
    /// The slots that stand for their cells, in order.
    [[nodiscard]] std::vector<std::uint32_t> winners(int level,
                                                     const std::vector<std::uint32_t>& among) const;
    [[nodiscard]] std::vector<std::uint32_t> all_slots() const;

    std::size_t budget_;
    Vector3 scale_;
    std::vector<std::string> wanted_;
    std::uint64_t points_ = 0;
    std::uint64_t valid_points_ = 0;
    Cloud kept_;
    std::vector<std::uint64_t> rows_;
    int level_ = Cells::finest;
    CellTable table_;  ///< Finds a cell's slot; empty until the first thinning.
};

}  // namespace pointcl::survey
