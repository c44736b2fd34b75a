#include <algorithm>
#include <bit>
#include <cfloat>

#include <fmt/core.h>

#include "spatial/batch/morton_order.hpp"
#include "spatial/search.hpp"

namespace pointcl {
namespace {

/// The checked options of a query, as kernels take them.
struct Balls {
    Balls(const Batch& batch, std::size_t centres, const BallOptions& options, std::string_view operation)
        : context(context_of(batch)), count(centres), k(options.k) {
        require_valid_k(options.k, operation);
        checked_radius(options.radius, operation);
        require_short_loops(runtime_of(context), 0, k);
        // Squared before it is rounded, as PointNet++ does.
        bound = std::bit_cast<std::uint32_t>(
                    static_cast<float>(std::min<double>(options.radius * options.radius, FLT_MAX))) +
                1;
    }

    /// Runs a kernel that measures up to `distances` for each centre. `others` follow its BALL_PARAMETERS.
    [[nodiscard]] Array find(std::string_view name, const Forest& forest, std::size_t distances,
                             const std::vector<KernelArgument>& others) const {
        Runtime& runtime = runtime_of(context);
        // Each length of list is a compilation, so the shortest serves every k up to 32.
        const std::size_t vectors = std::bit_ceil(std::max<std::size_t>(k, 32)) / 8;
        const Kernel kernel =
            runtime.kernel({"spatial/batch/ball.cl", fmt::format("-DROW_VECTORS={}", vectors)}, name,
                           runtime.tuning().search_group);
        const Buffer balls = runtime.scratch(count * k * sizeof(std::int32_t));
        paced_launches(
            runtime, count, pace_of(runtime, kernel, distances + 16 * k),
            [&](std::size_t begin, std::size_t end) {
                std::vector<KernelArgument> arguments = forest.arguments({k, bound, begin, end, balls});
                arguments.insert(arguments.end(), others.begin(), others.end());
                runtime.launch(kernel, end - begin, arguments);
            });
        return make_array({context, DataType::int32, {count, k}, balls});
    }

    Context context;
    std::size_t count;
    std::size_t k;
    std::uint32_t bound = 0;
};

/// Brute force stops at the k-th hit, so a tree pays only in a cloud of many times k, and for many centres.
bool prefers_brute(const Batch& batch, const Batch& centres, std::size_t k) {
    return largest_cloud(batch) < 128 * std::max<std::size_t>(k, 16) || largest_cloud(centres) < 256;
}

}  // namespace

Array ball_query(const Batch& batch, const Batch& centres, const BallOptions& options) {
    const Float4 shift = query_shift(batch, centres, "ball_query");
    const Balls balls(batch, centres.points().size(), options, "ball_query");
    const bool is_brute = options.method == SearchMethod::automatic ? prefers_brute(batch, centres, balls.k)
                                                                    : options.method == SearchMethod::brute;
    return runtime_of(balls.context).stage("search", [&] {
        const DeviceOffsets offsets = device_offsets(centres);
        const Buffer points = device_buffer(centres.points().xyz());
        return balls.find(is_brute ? "ball_brute" : "ball_partitioned",
                          plant_forest(batch, searched_by(is_brute)), largest_cloud(batch),
                          {points, offsets.offsets, offsets.size, shift});
    });
}

Array window_ball_query(const MortonOrder& order, const Array& centres, std::size_t window,
                        const BallOptions& options) {
    const OrderParts& parts = parts_of(order);
    require_rows_of(parts.batch, centres, "window_ball_query");
    const Balls balls(parts.batch, centres.size(), options, "window_ball_query");
    const std::size_t width = std::min(window, largest_cloud(parts.batch));
    return runtime_of(balls.context).stage("search", [&] {
        const Buffer rows = device_buffer(centres);
        const Forest shifted = parts.shifted.value_or(Forest{});
        return balls.find("ball_window", parts.plain, 2 * width,
                          {rows, centres.shape()[1], width, parts.plain.places, shifted.leaves, shifted.rows,
                           shifted.places});
    });
}

}  // namespace pointcl
