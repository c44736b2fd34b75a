#pragma once

#include "pipelines/scenes/voxel_grid.hpp"

namespace pointcl::survey {

/// Tells ASPRS's low, medium and high vegetation apart, by the height above the voxels that are ground.
class VegetationGrades {
public:
    /// In metres along any axis: ground that is farther does not count.
    static constexpr double reach = 6;

    /// `ground` lists voxels of the grid, in an order that does not depend on the tile.
    VegetationGrades(const VoxelGrid& grid, std::vector<std::uint32_t> ground, double voxel_size);

    /// 3, 4 or 5, for a point of a voxel. Without any ground near, it is high.
    int code_of(std::uint32_t voxel, double z);

private:
    [[nodiscard]] double ground_under(std::uint32_t voxel) const;

    const VoxelGrid& grid_;
    double voxel_size_;
    std::int64_t side_;  ///< Of a square, in voxels.
    CellNumbers squares_;
    std::vector<std::uint32_t> ground_;
    std::vector<std::uint32_t> last_;      ///< Of each square's places in `ground_`.
    std::vector<std::uint32_t> previous_;  ///< For each place, in the same square.
    std::vector<float> levels_;            ///< From each voxel's base; NaN until it is needed.
};

}  // namespace pointcl::survey
