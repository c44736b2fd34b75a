#include <algorithm>

#include <fmt/core.h>

#include "spatial/batch/morton_order.hpp"
#include "spatial/search.hpp"

namespace pointcl {
namespace {

/// The checked options of a search, as kernels take them.
struct Nearest {
    Nearest(Runtime& owner, const KnnOptions& options, std::string_view operation)
        : runtime(owner), k(options.k), radius(checked_radius(options.radius, operation)) {
        require_valid_k(options.k, operation);
        require_short_loops(runtime, 0, k);
    }

    /// Runs a kernel that measures up to `distances` for each query. `others` follow its NEIGHBOR_PARAMETERS.
    void find(const Kernel& kernel, const Forest& queries, std::size_t distances,
              const NeighborBuffers& found, const std::vector<KernelArgument>& others,
              double progress_before = 0, double progress_share = 1) const {
        const std::size_t lanes = runtime.tuning().lanes;
        Pace pace = pace_of(runtime, kernel, lanes * (distances + 32 * k));
        pace.progress_before = progress_before;
        pace.progress_share = progress_share;
        paced_launches(runtime, queries.slots / lanes, pace, [&](std::size_t begin, std::size_t end) {
            std::vector<KernelArgument> arguments =
                queries.arguments({k, radius, begin, end, found.indices, found.distances});
            arguments.insert(arguments.end(), others.begin(), others.end());
            runtime.launch(kernel, end - begin, arguments);
        });
    }

    Runtime& runtime;
    std::size_t k;
    float radius;
};

/// Trees pay once they spare each query some hundreds of distances, and there are enough queries.
bool prefers_brute(const Batch& batch, const Batch& queries) {
    return largest_cloud(batch) < 256 || largest_cloud(queries) < 64;
}

bool is_same(const Batch& one, const Batch& other) {
    return detail::Access::impl(one.points().xyz()) == detail::Access::impl(other.points().xyz()) &&
           one.offsets() == other.offsets();
}

}  // namespace

Neighbors knn(const Batch& batch, const Batch& queries, const KnnOptions& options) {
    const Float4 shift = query_shift(batch, queries, "knn");
    const Context& context = context_of(batch);
    Runtime& runtime = runtime_of(context);
    const Nearest nearest(runtime, options, "knn");
    const bool is_brute = options.method == SearchMethod::automatic ? prefers_brute(batch, queries)
                                                                    : options.method == SearchMethod::brute;
    return runtime.stage("search", [&] {
        const Kernel kernel = list_kernel(
            runtime, {"spatial/batch/knn.cl", fmt::format("-DBRUTE={:d}", is_brute)}, "batch_knn", nearest.k);
        const NeighborBuffers found(context, queries.points().size(), nearest.k);
        const Forest forest = plant_forest(batch, searched_by(is_brute));
        const bool shares_forest = is_same(batch, queries);
        const Forest asking =
            shares_forest ? forest : plant_forest(queries, {.curve = searched_by(is_brute).curve});
        nearest.find(kernel, asking, largest_cloud(batch), found, forest.arguments({shift, shares_forest}));
        return found.neighbors;
    });
}

Neighbors window_knn(const MortonOrder& order, std::size_t window, const KnnOptions& options) {
    const OrderParts& parts = parts_of(order);
    const Context& context = context_of(parts.batch);
    Runtime& runtime = runtime_of(context);
    const Nearest nearest(runtime, options, "window_knn");
    const std::size_t width = std::min(std::max(window, nearest.k), largest_cloud(parts.batch));
    return runtime.stage("search", [&] {
        const Kernel kernel = list_kernel(runtime, {"spatial/batch/window_knn.cl"}, "window_knn", nearest.k);
        const NeighborBuffers found(context, parts.batch.points().size(), nearest.k);
        const double share = parts.shifted ? 0.5 : 1;
        nearest.find(kernel, parts.plain, width, found, {width, Buffer(), !parts.shifted}, 0, share);
        if (parts.shifted)
            nearest.find(kernel, *parts.shifted, width, found, {width, parts.plain.places, true}, share,
                         share);
        return found.neighbors;
    });
}

}  // namespace pointcl
