#include "pipelines/scenes/vegetation.hpp"

#include <limits>

namespace pointcl::survey {
namespace {

/// In metres. ASPRS leaves them open; these are IGN's.
constexpr double medium_from = 0.5, high_from = 1.5;

}  // namespace

VegetationGrades::VegetationGrades(const VoxelGrid& grid, std::vector<std::uint32_t> ground,
                                   double voxel_size)
    : grid_(grid),
      voxel_size_(voxel_size),
      side_(std::max<std::int64_t>(1, static_cast<std::int64_t>(1 / voxel_size))),
      ground_(std::move(ground)),
      levels_(grid.size(), NAN) {
    for (std::uint32_t place = 0; place < ground_.size(); ++place) {
        const auto [square, is_new] = squares_.add(square_of(grid.cells()[ground_[place]], side_));
        if (is_new) last_.push_back(CellNumbers::none);
        previous_.push_back(std::exchange(last_[square], place));
    }
}

/// The mean of the nearest rings of squares that hold a few voxels, weighted by the inverse squared distance.
double VegetationGrades::ground_under(std::uint32_t voxel) const {
    const GridCell& cell = grid_.cells()[voxel];
    const GridCell middle = square_of(cell, side_);
    const Vector3 offset = grid_.mean_offset(voxel);
    const auto most = static_cast<std::int64_t>(reach / voxel_size_);
    double sum = 0, weights = 0;
    std::size_t found = 0;
    const auto take = [&](std::uint32_t other) {
        Vector3 to = grid_.mean_offset(other);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::int64_t apart = grid_.cells()[other][axis] - cell[axis];
            if (std::abs(apart) > most) return;
            to[axis] += static_cast<double>(apart);
        }
        const double x = to[0] - offset[0], y = to[1] - offset[1], weight = 1 / (x * x + y * y + 0.25);
        sum += weight * to[2];
        weights += weight;
        ++found;
    };
    for (std::int64_t ring = 0; ring * side_ <= most && (ring < 2 || found < 3); ++ring) {
        for (std::int64_t x = -ring; x <= ring; ++x) {
            for (std::int64_t y = -ring; y <= ring; y += std::abs(x) == ring ? 1 : 2 * ring) {
                const std::uint32_t square = squares_.find({middle[0] + x, middle[1] + y, 0});
                if (square == CellNumbers::none) continue;
                for (std::uint32_t place = last_[square]; place != CellNumbers::none;
                     place = previous_[place])
                    take(ground_[place]);
            }
        }
    }
    return found > 0 ? sum / weights : -std::numeric_limits<double>::infinity();
}

int VegetationGrades::code_of(std::uint32_t voxel, double z) {
    if (std::isnan(levels_[voxel])) levels_[voxel] = static_cast<float>(ground_under(voxel));
    const double height = (z - static_cast<double>(grid_.cells()[voxel][2]) - levels_[voxel]) * voxel_size_;
    return height < medium_from ? 3 : height < high_from ? 4 : 5;
}

}  // namespace pointcl::survey
