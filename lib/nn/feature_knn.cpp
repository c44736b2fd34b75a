#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "nn/features.hpp"
#include "primitives/gemm.hpp"
#include "runtime/array.hpp"
#include "spatial/batch/batch.hpp"
#include "spatial/search.hpp"

namespace pointcl {
namespace {

/// The queries that are scored at once: what a CPU's last cache holds, or what keeps a GPU busy.
std::size_t band_rows(const Runtime& runtime, std::size_t rows) {
    const std::size_t bytes =
        std::min<std::size_t>(runtime.tuning().lanes > 1 ? 4 << 20 : 64 << 20, runtime.free_memory() / 4);
    const std::size_t least = std::min<std::size_t>(96, runtime.free_memory() / 4 / (rows * sizeof(float)));
    return std::clamp<std::size_t>(std::max(least, bytes / (rows * sizeof(float))), 1, rows);
}

struct FeatureSearch {
    Runtime& runtime;
    const FeatureKnnOptions& options;
    const Buffer& indices;
    const Buffer& distances;
    Program program{"nn/feature_knn.cl", fmt::format("-DK={}", options.k)};
    std::size_t queued_bands = 0;

    void in_cloud(const Matrix& features, std::size_t cloud_start) {
        const std::size_t rows = features.rows;
        const std::size_t columns = features.columns;
        require_short_loops(runtime, rows, options.k);
        require_loop_steps(runtime, rows * (divide_up(columns, strip) + 24), "feature_knn");
        const Matrix centre = scratch_matrix(runtime, 1, columns);
        const Matrix padded = scratch_matrix(runtime, rows, columns);
        const Matrix centred = scratch_matrix(runtime, rows, columns);
        const Matrix bias = scratch_matrix(runtime, 1, rows);
        runtime.launch(runtime.kernel(program, "find_centre"), columns,
                       arguments(features, rows, columns, centre.buffer));
        runtime.launch(runtime.kernel(program, "centre_rows"), rows,
                       arguments(features, rows, columns, centre.buffer, padded, centred, bias.buffer));

        const bool sifts = options.method != SearchMethod::brute;
        const Factor candidates = sifts ? make_factor(runtime, centred, {options.backend, true}) : Factor{};
        const std::size_t band = band_rows(runtime, rows);
        const Matrix scores = sifts ? scratch_matrix(runtime, band, rows) : Matrix{};
        const Kernel select = runtime.kernel(program, "select_nearest", runtime.tuning().search_group);
        for (std::size_t first = 0; first < rows; first += band) {
            const std::size_t count = std::min(band, rows - first);
            runtime.step(
                static_cast<double>(cloud_start + first) / static_cast<double>(options.offsets.back()), [&] {
                    if (sifts) {
                        multiply(runtime, centred.row_range(first, count), candidates,
                                 scores.row_range(0, count), {bias});
                    }
                    runtime.launch(select, count,
                                   arguments(padded, rows, columns, bias.buffer, first, count, scores,
                                             cloud_start, indices, distances));
                });
            // A long queue would keep a cancelling caller waiting.
            if (++queued_bands % 16 == 0) runtime.finish();
        }
    }
};

}  // namespace

void nn::find_nearest_rows(Runtime& runtime, const Matrix& features, const FeatureKnnOptions& options,
                           const Buffer& indices, const Buffer& distances) {
    FeatureSearch search{runtime, options, indices, distances};
    for (std::size_t cloud = 0; cloud + 1 < options.offsets.size(); ++cloud) {
        const auto first = static_cast<std::size_t>(options.offsets[cloud]);
        const std::size_t rows = static_cast<std::size_t>(options.offsets[cloud + 1]) - first;
        if (rows > 0) search.in_cloud(features.row_range(first, rows), first);
    }
}

Neighbors feature_knn(const Array& features, const FeatureKnnOptions& options) {
    require_matrix(features, "feature_knn", "the features");
    if (options.k < 1 || options.k > max_feature_k) {
        fail(ErrorCode::invalid_argument, "feature_knn: k must be from 1 to {}, not {}", max_feature_k,
             options.k);
    }
    const Shape shape{features.shape()[0], static_cast<std::size_t>(options.k)};
    FeatureKnnOptions complete = options;
    complete.offsets = checked_offsets(options.offsets, shape[0], "feature_knn");

    const Context& context = context_of(features);
    Runtime& runtime = runtime_of(context);
    return runtime.stage("search", [&] {
        const Buffer indices = runtime.allocate(byte_size(DataType::int32, shape));
        const Buffer distances = runtime.allocate(byte_size(DataType::float32, shape));
        nn::find_nearest_rows(runtime, matrix_of(features), complete, indices, distances);
        runtime.report(1);
        return Neighbors(make_array({context, DataType::int32, shape, indices}),
                         make_array({context, DataType::float32, shape, distances}));
    });
}

}  // namespace pointcl
