#include "spatial/batch/forest.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "spatial/search.hpp"

namespace pointcl {
namespace {

/// One work-group orders a cloud of up to this many points. A larger one takes the whole device.
constexpr std::size_t small_cloud = 32768;

Kernel plant_kernel(Runtime& runtime, std::string_view name) {
    // A member's counters take 128 bytes of local memory.
    const std::size_t team = std::min<std::size_t>(runtime.tuning().search_group, 64);
    return runtime.kernel({"spatial/batch/plant.cl", fmt::format("-DMAX_TEAM={}", team)}, name,
                          name == "plant_small" ? team : 0);
}

std::size_t first_slot(const Batch& batch, std::size_t cloud) {
    return (batch.offsets()[cloud] / bucket_points + cloud) * bucket_points;
}

void plant_leaves(Runtime& runtime, const Forest& forest, const Buffer& points, const CurveOrder& order,
                  std::size_t begin, std::size_t end) {
    runtime.launch(plant_kernel(runtime, "plant_leaves"), (end - begin) / runtime.tuning().lanes,
                   forest.arguments({points, forest.places, order.rows, order.valid, begin, end}));
}

void plant_small_clouds(Runtime& runtime, const Forest& forest, const Buffer& points, Curve curve) {
    const Kernel kernel = plant_kernel(runtime, "plant_small");
    runtime.launch(
        kernel, forest.clouds * kernel.group,
        forest.arguments({points, forest.places, small_cloud, curve == Curve::hilbert, grid_shift(curve),
                          runtime.scratch(2 * forest.slots * sizeof(std::uint64_t))}));
}

void plant_levels(Runtime& runtime, const Forest& forest, std::size_t cloud, std::size_t points) {
    std::size_t children = divide_up(points, leaf_points);
    for (std::size_t level = 1; children > 1; ++level, children = divide_up(children, 8)) {
        runtime.launch(plant_kernel(runtime, "plant_level"), children, forest.arguments({cloud, level}));
    }
}

}  // namespace

std::vector<KernelArgument> Forest::arguments(const std::vector<KernelArgument>& others) const {
    std::vector<KernelArgument> all{offsets.offsets, offsets.size, clouds, leaves, rows, nodes, headers};
    all.insert(all.end(), others.begin(), others.end());
    return all;
}

Forest plant_forest(const Batch& batch, const ForestOptions& options) {
    constexpr std::size_t header_bytes = 12 * sizeof(std::uint32_t), node_bytes = 48 * sizeof(float);
    Runtime& runtime = runtime_of(context_of(batch));
    require_short_loops(runtime, largest_cloud(batch), 0);
    const std::size_t slots = first_slot(batch, batch.clouds());
    require_int32_rows(slots, "a padded batch");
    Forest forest{
        .offsets = device_offsets(batch),
        .clouds = batch.clouds(),
        .slots = slots,
        .leaves = runtime.scratch(slots * 3 * sizeof(float)),
        .rows = runtime.scratch(slots * sizeof(std::int32_t)),
        .nodes = runtime.scratch(options.with_nodes ? 2 * slots / bucket_points * node_bytes : 0),
        .headers = runtime.scratch(batch.clouds() * header_bytes),
        .places = runtime.scratch(options.with_places ? batch.points().size() * sizeof(std::uint32_t) : 0)};
    const Buffer points = device_buffer(batch.points().offsets());
    if (!options.curve) {
        plant_leaves(runtime, forest, points, {}, 0, slots);
        return forest;
    }

    std::vector<std::size_t> large;
    const Offsets& offsets = batch.offsets();
    for (std::size_t cloud = 0; cloud < batch.clouds(); ++cloud) {
        if (std::cmp_greater(offsets[cloud + 1] - offsets[cloud], small_cloud)) large.push_back(cloud);
    }
    if (large.size() < batch.clouds()) plant_small_clouds(runtime, forest, points, *options.curve);
    for (const std::size_t cloud : large) {
        const Range rows{static_cast<std::uint32_t>(offsets[cloud]),
                         static_cast<std::uint32_t>(offsets[cloud + 1] - offsets[cloud])};
        plant_leaves(runtime, forest, points, curve_order(runtime, points, rows, *options.curve),
                     first_slot(batch, cloud), first_slot(batch, cloud + 1));
        if (options.with_nodes) plant_levels(runtime, forest, cloud, rows.count);
    }
    return forest;
}

}  // namespace pointcl
