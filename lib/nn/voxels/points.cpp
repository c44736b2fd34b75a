#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include <pointcl/voxels.hpp>

#include "nn/voxels/placement.hpp"
#include "primitives/matrix.hpp"
#include "spatial/batch/batch.hpp"

namespace pointcl {
namespace nn {
namespace {

Kernel points_kernel(Runtime& runtime, std::string_view name) {
    return runtime.kernel({"nn/voxels/points.cl"}, name);
}

/// The map from a batch's offsets to the lattice, as locate_points takes it.
std::vector<KernelArgument> map_arguments(const LatticeMap& map, const Vector3& points_origin) {
    constexpr double far = 0x1p44;        // no offset that the kernel counts leads back from there
    constexpr double rounding = 0x1p-18;  // more than doubles and the kernel's sums lose, in voxels
    const Vector3 origin = map(points_origin);
    Int4 high{}, low{};
    Float4 rest{};
    for (std::size_t slot = 1; slot < 4; ++slot) {
        const double position = std::clamp(origin[slot - 1], -far, far);
        const auto whole = static_cast<std::int64_t>(std::floor(position));
        high[slot] = static_cast<std::int32_t>(whole >> 32);
        low[slot] = static_cast<std::int32_t>(whole);
        rest[slot] = static_cast<float>(position - std::floor(position) + rounding);
    }
    std::vector<KernelArgument> arguments{high, low, rest};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Float4 slope{}, correction{};
        for (std::size_t slot = 1; slot < 4; ++slot) {
            const double exact = map.slopes[slot - 1][axis];
            slope[slot] = static_cast<float>(exact);
            correction[slot] = static_cast<float>(exact - slope[slot]);
        }
        arguments.insert(arguments.end(), {slope, correction});
    }
    return arguments;
}

SiteRows locate_points(Runtime& runtime, const Batch& batch, const LatticeMap& map) {
    SiteRows rows(runtime, batch.points().size());
    const Buffer points = device_buffer(batch.points().xyz()),
                 offsets = upload_offsets(runtime, batch.offsets());
    std::vector<KernelArgument> arguments = map_arguments(map, batch.points().origin());
    arguments.insert(arguments.begin(), {points, rows.count, offsets, batch.clouds()});
    arguments.insert(arguments.end(), {slots_of(map.grid.size, map.grid.size.empty() ? 0 : 1),
                                       corner_of(map.grid), rows.sites, rows.clouds});
    runtime.launch(points_kernel(runtime, "locate_points"), rows.count, arguments);
    return rows;
}

/// Around the points that are kept, or else around the site 0.
SiteBox box_around(Runtime& runtime, const SiteRows& rows, std::size_t clouds, const SiteGrid& grid) {
    const SiteBox box = extent_of(runtime, rows, clouds).box;
    if (box.is_empty()) return {all_slots(0), all_slots(0)};
    if (box_of(grid).holds(box)) return box;
    const auto sites = runtime.download<Int4>(rows.sites, rows.count);
    const auto owners = runtime.download<std::uint32_t>(rows.clouds, rows.count);
    std::size_t row = 0;
    while (owners[row] == clouds || box_of(grid).holds({sites[row], sites[row]})) ++row;
    refuse_out_of_range(fmt::format("point {}", row));
}

void require_features_of(const Batch& points, const Array& features) {
    require_same_context(context_of(points), context_of(features), "voxelize");
    const Shape& shape = features.shape();
    if (features.type() != DataType::float32 || shape.size() != 2 || shape[0] != points.points().size()) {
        fail(ErrorCode::invalid_argument, "voxelize: the features must be float32 [{}, C], not {} {}",
             points.points().size(), name_of(features.type()), shape);
    }
    if (features.size() > INT32_MAX) {
        fail(ErrorCode::unsupported, "voxelize: features of shape {} hold more than the limit of {} values",
             shape, INT32_MAX);
    }
}

std::size_t most_points_in_a_voxel(Runtime& runtime, const Buffer& starts, std::size_t voxels) {
    auto counts = runtime.download<std::uint32_t>(starts, voxels + 1);
    std::adjacent_difference(counts.begin(), counts.end(), counts.begin());
    return std::ranges::max(counts);
}

Voxels gather_points(Runtime& runtime, const Batch& points, const LatticeMap& map,
                     const VoxelOptions& options) {
    const Context& context = context_of(points);
    const SiteRows rows = locate_points(runtime, points, map);
    const SortedRows voxels =
        sort_rows(runtime, rows, points.clouds(), box_around(runtime, rows, points.clouds(), map.grid));
    const Sites sites = make_sites(context, map.grid, voxels.table);
    const Buffer site_of_point = work_buffer(runtime, rows.count * 4),
                 starts = work_buffer(runtime, (sites.size() + 1) * 4);
    runtime.launch(
        points_kernel(runtime, "assign_points"), rows.count,
        {voxels.sorted.order, voxels.sorted.places, rows.count, sites.size(), site_of_point, starts});
    const Array owners = make_array({context, DataType::int32, {rows.count}, site_of_point});
    if (!options.features) return {sites, ones_for(sites), owners};

    if (runtime.quirks().cuts_long_loops && options.reduction != Reduction::first && sites.size() > 0)
        require_loop_steps(runtime, most_points_in_a_voxel(runtime, starts, sites.size()), "voxelize");
    const std::size_t channels = options.features->shape()[1];
    const Buffer reduced = work_buffer(runtime, sites.size() * channels * sizeof(float));
    runtime.launch(points_kernel(runtime, "reduce_features"), sites.size() * channels,
                   {device_buffer(*options.features), channels, voxels.sorted.order, starts, sites.size(),
                    options.reduction, reduced});
    return {sites, make_array({context, DataType::float32, {sites.size(), channels}, reduced}), owners};
}

}  // namespace
}  // namespace nn

Voxels voxelize(const Batch& points, const Placement& placement, const VoxelOptions& options) {
    const nn::LatticeMap map(placement);
    if (options.features) nn::require_features_of(points, *options.features);
    Runtime& runtime = runtime_of(context_of(points));
    return runtime.stage("voxels", [&] { return nn::gather_points(runtime, points, map, options); });
}

}  // namespace pointcl
