#include "spatial/align/levels.hpp"

#include <algorithm>

namespace pointcl::icp {
namespace {

constexpr std::size_t least_places = 30;
constexpr std::size_t least_coarse_places = 1000;
constexpr std::size_t picks_per_sample = 8;

}  // namespace

std::vector<Level> make_levels(const Context& context, const PointView& source, const PointView& target,
                               const AlignOptions& options) {
    constexpr Box anywhere{{-farthest, -farthest, -farthest}, {farthest, farthest, farthest}};
    const std::size_t picks = picks_per_sample * std::min(options.samples, source.size());
    // The source's voxels lie askew. In foliage the means are near the voxels' centres, and two equal grids
    // would lock the clouds together where they started.
    const Pose askew = Pose::from_quaternion({0.23, -0.31, 0.19, 0.9});
    const Pose back = options.initial * askew.inverse();
    Places own = moved(pick_inside(source, anywhere, picks + 1), askew);
    if (own.size() < least_places) return {};
    double voxel = voxel_for(own, options.samples);
    if (!(voxel > 0)) return {};
    own = voxel_means(own, voxel);
    const Box around = bulk_box(moved(own, back), 2 * options.max_distance);
    Places other = voxel_means(pick_inside(target, around, 2 * picks), voxel);

    std::vector<Level> levels;
    while (std::min(own.size(), other.size()) >= (levels.empty() ? least_places : least_coarse_places)) {
        Level& level = levels.emplace_back(Level{{context, moved(own, back)}, {context, other}, voxel});
        level.reach = 1.5 * std::max(voxel, level.target.spacing());
        voxel *= 2;
        if (levels.size() > 1 && 2 * voxel > options.max_distance) break;
        own = voxel_means(own, voxel);
        other = voxel_means(other, voxel);
    }
    return levels;
}

}  // namespace pointcl::icp
