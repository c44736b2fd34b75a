#include <algorithm>

#include <fmt/core.h>

#include <pointcl/sampling.hpp>

#include "spatial/batch/forest.hpp"

namespace pointcl {
namespace {

/// A gap and a row for each of a node's children.
constexpr std::size_t summary_bytes = 16 * sizeof(std::int32_t);

/// A tree pays once each member of a team has many points, and there are enough samples to cover its cost.
bool prefers_brute(std::size_t points, std::size_t count, std::size_t team) {
    return count < 128 || points < (team == 1 ? 1024 : 128 * team);
}

/// Pieces of the samples. The first few cost as much as brute force; later ones may cost far less.
Pace sampling_pace(const Runtime& runtime, const Batch& batch) {
    if (runtime.quirks().cuts_long_loops) return {64, 64};
    constexpr std::size_t distances_per_unit = 1 << 26;
    const std::size_t on_one_unit = std::max(
        {largest_cloud(batch), batch.points().size() / runtime.device().compute_units(), std::size_t{4096}});
    return {divide_up(distances_per_unit, on_one_unit), 65536};
}

}  // namespace

Array farthest_point_sample(const Batch& batch, std::size_t count, const FarthestPointOptions& options) {
    require_int32_samples(batch, count, "farthest_point_sample");
    const Context& context = context_of(batch);
    Runtime& runtime = runtime_of(context);
    const std::size_t team = runtime.tuning().search_group == 1 ? 1 : runtime.tuning().group;
    const bool is_brute = options.method == SearchMethod::automatic
                              ? prefers_brute(largest_cloud(batch), count, team)
                              : options.method == SearchMethod::brute;
    return runtime.stage("sampling", [&] {
        const Buffer picks = runtime.scratch(batch.clouds() * count * sizeof(std::int32_t));
        if (picks.bytes() > 0) {
            const Kernel kernel = runtime.kernel(
                {"spatial/batch/farthest.cl", fmt::format("-DMAX_TEAM={} -DBRUTE={:d}", team, is_brute)},
                "farthest_points", team);
            const Forest forest = plant_forest(batch, searched_by(is_brute));
            const Buffer points = device_buffer(batch.points().xyz());
            const Buffer gaps = runtime.scratch(forest.slots * sizeof(std::int32_t));
            const Buffer summaries = runtime.scratch(is_brute ? 0 : forest.most_nodes() * summary_bytes);
            const std::size_t first = std::min(options.first, batch.points().size());
            paced_launches(
                runtime, count, sampling_pace(runtime, batch), [&](std::size_t begin, std::size_t end) {
                    runtime.launch(
                        kernel, batch.clouds() * kernel.group,
                        forest.arguments({points, first, count, begin, end, gaps, summaries, picks}));
                });
        }
        return make_array({context, DataType::int32, {batch.clouds(), count}, picks});
    });
}

}  // namespace pointcl
