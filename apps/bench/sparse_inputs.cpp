#include "sparse_inputs.hpp"

#include <algorithm>
#include <random>

#include <pointcl/io.hpp>
#include <pointcl/simulate.hpp>

namespace bench {

using namespace pointcl;

PerAxis VoxelCloud::extent() const {
    PerAxis sides(3, 1);
    for (std::size_t i = 0; i < sites.size(); ++i) sides[i % 3] = std::max(sides[i % 3], sites[i] + 1);
    return sides;
}

Sites VoxelCloud::upload(const Context& context, const PerAxis& size) const {
    return Sites(Array::upload(context, sites, {this->size(), 3}), {.size = size});
}

std::vector<float> random_values(std::size_t count) {
    std::minstd_rand random(count);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::vector<float> values(count);
    std::ranges::generate(values, [&] { return uniform(random); });
    return values;
}

VoxelCloud street_voxels(const Bench& bench, std::size_t channels) {
    const Coordinates xyz =
        bench.data.empty() ? survey::simulate({.scene = survey::SimulatedScene::street, .points = 125000}).xyz
                           : valid_points_of(bench.data / "scans/kitti_00_000000.bin");
    Placement placement{.voxel_size = 0.05, .origin = {xyz[0], xyz[1], xyz[2]}};
    for (std::size_t i = 0; i < xyz.size(); ++i)
        placement.origin[i % 3] = std::min(placement.origin[i % 3], xyz[i] - placement.voxel_size / 2);
    const Sites sites = voxelize(Points(bench.context, PointView(xyz)), placement).sites;
    return {sites.coordinates().download<std::int32_t>(), random_values(sites.size() * channels)};
}

VoxelCloud tree_voxels(const std::filesystem::path& folder) {
    VoxelCloud tree;
    for (const float value : io::read_npy(folder / "synthetic_coords.npy").values)
        tree.sites.push_back(static_cast<std::int32_t>(value));
    const io::FloatArray truth = io::read_npy(folder / "synthetic_points_truth.npy");
    for (std::size_t i = 0; i < truth.values.size(); ++i)
        if (i % truth.shape[1] < 3) tree.features.push_back(truth.values[i]);
    return tree;
}

}  // namespace bench
