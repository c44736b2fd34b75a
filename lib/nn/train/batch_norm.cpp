#include "nn/train/batch_norm.hpp"

#include <algorithm>
#include <cmath>

#include "nn/run/rows.hpp"

namespace pointcl::nn {
namespace {

constexpr std::string_view statistics_file = "nn/train/statistics.cl";
constexpr std::string_view backward_file = "nn/train/backward.cl";
constexpr std::size_t normal_rows = 6;  ///< Those of normal.cl.

template <class... Others>
std::vector<KernelArgument> gate_arguments(const Gate& gate, const Others&... others) {
    return arguments(gate.gradient, gate.other_gradient, gate.negative_slope, gate.result, gate.in,
                     gate.normal, others...);
}

Matrix one_row(std::size_t columns) {
    return {.rows = 1, .columns = columns};
}

}  // namespace

std::size_t summed_rows(std::size_t rows) {
    return std::max<std::size_t>(8, static_cast<std::size_t>(std::sqrt(static_cast<double>(rows))));
}

Matrix measure_batch(Runtime& runtime, const Matrix& in, std::size_t sites, float eps,
                     const LayerTensors& norm, const LayerTensors& next) {
    const std::size_t block_rows = summed_rows(sites);
    const Matrix sums = scratch_matrix(runtime, 2 * divide_up(sites, block_rows), in.columns);
    launch_blocks(runtime, statistics_file, "measure_blocks", in.row_range(0, sites), arguments(in, sums),
                  block_rows);
    Matrix normal = scratch_matrix(runtime, normal_rows, in.columns);
    launch_blocks(runtime, statistics_file, "merge_measures", one_row(in.columns),
                  arguments(sites, block_rows, sums, eps, norm.weights, norm.bias, norm.mean, norm.variance,
                            normal, next.mean, next.variance));
    return normal;
}

void pass_gate(Runtime& runtime, const Gate& gate, std::size_t sites, const GateResults& results) {
    const Matrix& shape = gate.gradient;
    if (results.scale_gradient.rows == 0 && results.bias_gradient.rows == 0) {
        if (results.gated.rows == 0) return;
        return launch_blocks(runtime, backward_file, "gate_rows", shape,
                             gate_arguments(gate, results.gated, Matrix{}));
    }
    const std::size_t block_rows = summed_rows(shape.rows);
    const std::size_t blocks = divide_up(shape.rows, block_rows);
    const Matrix sums = scratch_matrix(runtime, 2 * blocks, shape.columns);
    launch_blocks(runtime, backward_file, "gate_rows", shape, gate_arguments(gate, results.gated, sums),
                  block_rows);
    launch_blocks(runtime, backward_file, "merge_gradients", one_row(shape.columns),
                  arguments(sites, blocks, sums, gate.normal, results.scale_gradient, results.shift_gradient,
                            results.bias_gradient));
}

void normalise_backward(Runtime& runtime, const Gate& gate, std::size_t sites, const Matrix& out) {
    launch_blocks(runtime, backward_file, "normalise_backward", out, gate_arguments(gate, sites, out));
}

}  // namespace pointcl::nn
