#pragma once

#include <cstdint>
#include <vector>

#include <pointcl/cloud.hpp>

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

    /// `scale` turns coordinates into lengths.
    Thinner(std::size_t budget, const Vector3& scale) : budget_(budget), scale_(scale) {}

    /// About the most memory for each point of the budget, if a point with its fields takes `point_bytes`.
    static std::size_t bytes_per_point(std::size_t point_bytes);

    /// A field that only some batches have is NaN in the others.
    void add(const Cloud& batch);

    /// More may be added afterwards.
    [[nodiscard]] Thinned result() const;

    [[nodiscard]] std::uint64_t points() const { return points_; }
    [[nodiscard]] std::uint64_t valid_points() const { return valid_points_; }

private:
    class Cells;

    void add_conforming(const Cloud& batch);
    void coarsen();
    [[nodiscard]] int coarsest_level_over_budget() const;
    [[nodiscard]] std::vector<std::size_t> winners(int level, const std::vector<std::size_t>& among) const;

    std::size_t budget_;
    Vector3 scale_;
    std::uint64_t points_ = 0;
    std::uint64_t valid_points_ = 0;
    Cloud kept_;
    std::vector<std::uint64_t> rows_;
    int level_ = 0;
    std::vector<std::uint64_t> table_;  ///< Finds a cell's point; empty until the first thinning.
};

}  // namespace pointcl::survey
