#include <pointcl/outliers.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.hpp"
#include "runtime/array.hpp"
#include "spatial/distance.hpp"
#include "spatial/radius.hpp"

namespace pointcl {
namespace {

/// The same on every device, so that the sums are too.
constexpr std::size_t run_length = 256;

/// As in outliers.cl.
struct RunSums {
    float pivot, unit, deviations, squares, rounding;
};

struct Statistics {
    double mean = 0;
    double deviation = 0;
    double rounding = 0;  ///< How far the rounding of the coordinates can have moved the mean.
};

Kernel outliers_kernel(Runtime& runtime, std::string_view name, std::size_t group = 0) {
    return runtime.kernel({"spatial/outliers.cl", fmt::format("-DRUN_LENGTH={}", run_length)}, name, group);
}

Statistics statistics_of(Runtime& runtime, const Leaves& leaves, const Buffer& spacings) {
    const std::size_t runs = divide_up(leaves.valid, run_length);
    const Buffer buffer = runtime.allocate(runs * sizeof(RunSums));
    runtime.launch(outliers_kernel(runtime, "sum_spacings", runtime.tuning().search_group), runs,
                   {leaves.coordinates, leaves.rows, leaves.valid, spacings, buffer});
    Statistics all;
    double count = 0, squares = 0;
    for (const RunSums& run : runtime.download<RunSums>(buffer, runs)) {
        const double length = std::min<double>(run_length, static_cast<double>(leaves.valid) - count);
        const double unit = run.unit, excess = unit * run.deviations / length;
        const double step = run.pivot + excess - all.mean;
        const double share = length / (count + length);
        squares += unit * unit * run.squares - length * excess * excess + count * share * step * step;
        all.mean += share * step;
        all.rounding += share * (run.rounding / length - all.rounding);
        count += length;
    }
    all.deviation = std::sqrt(std::max(0.0, squares) / (count - 1));
    return all;
}

/// A float exceeds the result exactly if it exceeds `value`.
float round_down(double value) {
    const auto near = static_cast<float>(std::min<double>(value, std::numeric_limits<float>::max()));
    return near > value ? std::nextafter(near, 0.0F) : near;
}

Array as_marks(const Search& search, Buffer marks) {
    return make_array({search.context, DataType::uint8, {search.queries.size}, std::move(marks)});
}

}  // namespace

Array statistical_outliers(const Index& index, const StatisticalOutlierOptions& options) {
    require_valid_k(options.k, "statistical_outliers");
    if (!(options.multiplier >= 0) || std::isinf(options.multiplier)) {
        fail(ErrorCode::invalid_argument,
             "statistical_outliers: the multiplier must be finite and 0 or more, not {}", options.multiplier);
    }
    require_k_others(index, options.k, "statistical_outliers");
    const Search search(index);
    Runtime& runtime = search.runtime();
    return runtime.stage("outliers", [&] {
        const Leaves& leaves = search.queries;
        if (leaves.size == 0) return as_marks(search, {});
        const Buffer marks = runtime.allocate(leaves.size);
        const Buffer spacings = mean_distances(search, options.k);
        const Statistics all = statistics_of(runtime, leaves, spacings);
        runtime.launch(outliers_kernel(runtime, "mark_wide_spacings"), leaves.size,
                       {leaves.coordinates, leaves.rows, leaves.size, spacings,
                        round_down(all.mean + options.multiplier * all.deviation),
                        static_cast<float>(all.mean + all.rounding), marks});
        return as_marks(search, marks);
    });
}

Array radius_outliers(const Index& index, const RadiusOutlierOptions& options) {
    const float radius = checked_radius(options.radius, "radius_outliers");
    if (options.min_neighbors < 0) {
        fail(ErrorCode::invalid_argument, "radius_outliers: min_neighbors must be 0 or more, not {}",
             options.min_neighbors);
    }
    const Search search(index);
    return search.runtime().stage("outliers", [&] {
        return as_marks(search, mark_sparse_balls(search, radius, options.min_neighbors));
    });
}

}  // namespace pointcl
