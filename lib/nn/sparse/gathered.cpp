// The paper's convolution: Q times W.

#include <algorithm>

#include "nn/sparse/products.hpp"

namespace pointcl::nn {
namespace {

/// A chunk of Q stays in a CPU's cache, or is enough to fill a GPU. CLBlast may want a padded copy of it.
std::size_t chunk_rows(const Runtime& runtime, const Factor& weights) {
    const std::size_t wish = runtime.tuning().lanes > 1 ? 4 << 20 : 128 << 20;
    const std::size_t bytes = std::min({wish, runtime.free_memory() / 4, runtime.largest_buffer()});
    const std::size_t row_bytes = (round_up(weights.depth, strip) + weights.columns) * sizeof(float);
    return std::max<std::size_t>(bytes / row_bytes, 1);
}

}  // namespace

void multiply_gathered(Runtime& runtime, const RuleTable& table, const Matrix& in, const Matrix& ground,
                       const Factor& weights, const Matrix& out, const Finish& finish) {
    if (out.rows == 0) return;
    const std::size_t chunks = divide_up(out.rows, chunk_rows(runtime, weights));
    const Matrix chunk = scratch_matrix(runtime, divide_up(out.rows, chunks), weights.depth);
    const Kernel gather = runtime.kernel({steps_file}, "gather_rows");
    for (std::size_t first = 0; first < out.rows; first += chunk.rows) {
        const Matrix q = chunk.row_range(0, std::min(chunk.rows, out.rows - first));
        const std::size_t slots = q.rows * table.taps;
        runtime.step(static_cast<double>(first) / static_cast<double>(out.rows), [&] {
            runtime.launch(
                gather, slots * divide_up(in.columns, strip),
                arguments(table.rows, table.outputs, table.taps, first, in, ground, slots, in.columns, q));
            multiply(runtime, q, weights, out.row_range(first, q.rows));
        });
    }
    finish_rows(runtime, out, out, finish);
}

}  // namespace pointcl::nn
