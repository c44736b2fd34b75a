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
                          name == "plant_clouds" ? team : 0);
}

std::size_t first_slot(const Batch& batch, std::size_t cloud) {
    return (batch.offsets()[cloud] / bucket_points + cloud) * bucket_points;
}

void plant_leaves(Runtime& runtime, const Forest& forest, const Buffer& points, const CurveOrder& order,
                  std::size_t begin, std::size_t end) {
    runtime.launch(plant_kernel(runtime, "plant_leaves"), (end - begin) / runtime.tuning().lanes,
                   forest.arguments({points, forest.places, order.rows, order.valid, begin, end}));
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
        .headers = runtime.scratch(batch.clouds() * header_bytes),
        .places = runtime.scratch(options.with_places ? batch.points().size() * sizeof(std::uint32_t) : 0)};
    if (options.with_nodes) forest.nodes = runtime.scratch(forest.most_nodes() * node_bytes);
    const Buffer points = device_buffer(batch.points().xyz());
    if (!options.curve) {
        plant_leaves(runtime, forest, points, {}, 0, slots);
        return forest;
    }

    const Offsets& offsets = batch.offsets();
    std::size_t sorted_slots = 0;  // up to the end of the last small cloud
    for (std::size_t cloud = 0; cloud < batch.clouds(); ++cloud) {
        const Range rows{static_cast<std::uint32_t>(offsets[cloud]),
                         static_cast<std::uint32_t>(offsets[cloud + 1] - offsets[cloud])};
        if (rows.count <= small_cloud) {
            sorted_slots = first_slot(batch, cloud + 1);
        } else {
            plant_leaves(runtime, forest, points, curve_order(runtime, points, rows, *options.curve),
                         first_slot(batch, cloud), first_slot(batch, cloud + 1));
        }
    }
    const Kernel kernel = plant_kernel(runtime, "plant_clouds");
    runtime.launch(kernel, forest.clouds * kernel.group,
                   forest.arguments({points, forest.places, small_cloud, options.curve == Curve::hilbert,
                                     grid_shift(*options.curve),
                                     runtime.scratch(2 * sorted_slots * sizeof(std::uint64_t))}));
    return forest;
}

}  // namespace pointcl
