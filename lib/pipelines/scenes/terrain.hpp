#pragma once

#include "pipelines/scenes/cell_numbers.hpp"

namespace pointcl::survey {

/// Guesses at the ground under a scan: the morphological openings of its lowest points, by square windows of
/// several widths. An opening keeps slopes and takes off what is narrower than its window, and one low stray
/// spoils only its own square. Lengths are in voxels, and z is up.
class Terrain {
public:
    static constexpr std::size_t scales = 4;
    /// No point that is farther along x or y changes a guess.
    static constexpr std::int64_t reach = (2 * scales + 1) << scales;

    /// A point that is `distance` along x or y from all places that will be asked about takes less memory.
    void add(const Vector3& position, double distance = 0);
    [[nodiscard]] std::size_t bytes() const;

    /// From the narrowest window to the widest, under a cell that holds a point. No point may follow.
    std::array<double, scales> levels_under(const GridCell& cell);

private:
    /// Scale s has squares of 2^(s + 1) voxels, and windows that reach s + 1 squares each way.
    struct Scale {
        CellNumbers squares;
        std::vector<double> lowest;
        std::vector<double> eroded;  ///< These two are NaN until they are needed.
        std::vector<double> opened;

        void add(const GridCell& square, double z);
    };

    void close();

    std::array<Scale, scales> scales_;
    bool is_closed_ = false;
};

}  // namespace pointcl::survey
