// The steps before and after a convolution's product.

#include "nn/sparse/products.hpp"

namespace pointcl::nn {

ConvolutionWeights::ConvolutionWeights(const Matrix& values, std::size_t taps, bool is_lasting)
    : layouts_(std::make_shared<Layouts>(Layouts{values, taps, is_lasting})) {}

Factor ConvolutionWeights::Layouts::factor(Runtime& runtime, GemmBackend backend) {
    const FactorOptions options{.backend = choose_backend(runtime, backend), .is_lasting = is_lasting};
    if (options.backend != GemmBackend::tiled) return make_factor(runtime, values, options);
    if (!tiled) tiled = make_factor(runtime, values, options);
    return *tiled;
}

void finish_rows(Runtime& runtime, const Matrix& sums, const Matrix& out, const Finish& finish) {
    launch_strips(
        runtime, {steps_file}, "finish_rows", out,
        arguments(sums, finish.bias, finish.residual, finish.negative_slope, out.rows, out.columns, out));
}

Matrix above_ground(Runtime& runtime, const Matrix& in) {
    Matrix out = scratch_matrix(runtime, in.rows - 1, in.columns);
    launch_strips(runtime, {steps_file}, "subtract_row", out,
                  arguments(in, ground_row(in), out.rows, out.columns, out));
    return out;
}

void convolve_ground(Runtime& runtime, const Matrix& ground, const ConvolutionWeights& weights,
                     const Matrix& bias, float factor, const Matrix& out) {
    const ConvolutionWeights::Layouts& layouts = weights.layouts();
    require_loop_steps(runtime, layouts.values.rows * (2 + out.columns % strip), "convolution");
    runtime.launch(
        runtime.kernel({steps_file}, "convolve_ground", runtime.tuning().search_group),
        divide_up(out.columns, strip),
        arguments(ground, ground.columns, layouts.values, layouts.taps, bias, factor, out.columns, out));
}

void sum_rows(Runtime& runtime, const Matrix& in, const Matrix& sum) {
    // In rounds, which keeps a GPU busy and the rounding small.
    constexpr std::size_t block_rows = 256;
    const Matrix next =
        in.rows <= block_rows ? sum : scratch_matrix(runtime, divide_up(in.rows, block_rows), sum.columns);
    runtime.launch(runtime.kernel({steps_file}, "sum_blocks", runtime.tuning().search_group),
                   next.rows * divide_up(sum.columns, strip),
                   arguments(in, in.rows, block_rows, next.rows, next.columns, next));
    if (in.rows > block_rows) sum_rows(runtime, next, sum);
}

}  // namespace pointcl::nn
