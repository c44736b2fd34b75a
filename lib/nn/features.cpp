// Fetching features by index. The search among them is in feature_knn.cpp.

#include "nn/features.hpp"

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

constexpr std::string_view kernel_file = "nn/gather.cl";

void require_indices(const Array& indices, std::string_view operation) {
    if (indices.type() != DataType::int32 || indices.shape().size() != 2) {
        fail(ErrorCode::invalid_argument, "{}: the indices must be int32 [M, k], not {} {}", operation,
             name_of(indices.type()), indices.shape());
    }
    require_int32_rows(indices.size(), operation);
}

void require_features_and_indices(const Array& features, const Array& indices, std::string_view operation) {
    require_matrix(features, operation, "the features");
    require_indices(indices, operation);
    require_same_context(context_of(features), context_of(indices), operation);
}

/// A new float32 array that `fill` writes.
template <class Fill>
Array gathered(const Context& context, const Shape& shape, const Fill& fill) {
    Runtime& runtime = runtime_of(context);
    return runtime.stage("grouping", [&] {
        Array out = make_array(
            {context, DataType::float32, shape, runtime.allocate(byte_size(DataType::float32, shape))});
        fill(runtime, matrix_of(out));
        return out;
    });
}

}  // namespace

void nn::blend(Runtime& runtime, const Matrix& features, const Neighbors& neighbors, const Matrix& out,
               const BlendOptions& options) {
    const Buffer indices = device_buffer(neighbors.indices());
    const Buffer distances = device_buffer(neighbors.distances());
    launch_strips(runtime, {kernel_file}, "blend_rows", out,
                  arguments(features, features.rows, indices, distances, neighbors.indices().shape()[1],
                            options.adds, options.negative_slope, out.rows, out.columns, out));
}

Array group(const Array& features, const Array& indices) {
    require_features_and_indices(features, indices, "group");
    const Shape shape{indices.shape()[0], indices.shape()[1], features.shape()[1]};
    return gathered(context_of(features), shape, [&](Runtime& runtime, const Matrix& out) {
        launch_strips(runtime, {kernel_file}, "group_rows", out,
                      arguments(matrix_of(features), features.shape()[0], device_buffer(indices), out.rows,
                                out.columns, out));
    });
}

Array interpolate(const Array& features, const Neighbors& neighbors) {
    const Array& indices = neighbors.indices();
    const Array& distances = neighbors.distances();
    require_features_and_indices(features, indices, "interpolate");
    require_same_context(context_of(features), context_of(distances), "interpolate");
    if (distances.type() != DataType::float32 || distances.shape() != indices.shape()) {
        fail(ErrorCode::invalid_argument, "interpolate: the distances must be float32 {}, not {} {}",
             indices.shape(), name_of(distances.type()), distances.shape());
    }
    return gathered(context_of(features), {indices.shape()[0], features.shape()[1]},
                    [&](Runtime& runtime, const Matrix& out) {
                        nn::blend(runtime, matrix_of(features), neighbors, out);
                    });
}

Array sort_neighbors(const Array& indices) {
    require_indices(indices, "sort_neighbors");
    if (indices.shape()[1] > max_k) {
        fail(ErrorCode::unsupported, "sort_neighbors: rows of {} are longer than the limit of {}",
             indices.shape()[1], max_k);
    }
    const Context& context = context_of(indices);
    Runtime& runtime = runtime_of(context);
    return runtime.stage("grouping", [&] {
        const Buffer sorted = runtime.allocate(indices.size() * sizeof(std::int32_t));
        runtime.launch(runtime.kernel({kernel_file}, "sort_rows"), indices.size(),
                       {device_buffer(indices), indices.size(), indices.shape()[1], sorted});
        return make_array({context, DataType::int32, indices.shape(), sorted});
    });
}

}  // namespace pointcl
