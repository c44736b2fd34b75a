#include "nn/pass.hpp"

#include "runtime/array.hpp"

namespace pointcl::nn {

Offsets Pass::offsets() const {
    Offsets all;
    for (std::size_t row = 0; row <= input.rows; row += input.rows / clouds) {
        all.push_back(static_cast<std::int64_t>(row));
    }
    return all;
}

Batch Pass::batch_of(const Matrix& positions) const {
    Runtime& runtime = runtime_of(context);
    const Matrix points =
        dense_matrix(runtime.scratch(positions.rows * 3 * sizeof(float)), positions.rows, 3);
    runtime.stage("grouping", [&] { copy(runtime, positions, points); });
    return {Points(make_array({context, DataType::float32, {points.rows, 3}, points.buffer})), offsets()};
}

}  // namespace pointcl::nn
