// Convolutions and their gradients, from the products.
//
// With a ground state g, the paper fills empty taps with it. To skip them instead, a convolution of x is
// taken as that of x - g, where empty sites hold zeros, plus that of g, which is the same row everywhere.

#include "nn/sparse/products.hpp"

namespace pointcl::nn {
namespace {

/// Empty taps add nothing.
void convolve_sites(Runtime& runtime, const Convolution& layer, const Matrix& in,
                    const ConvolutionWeights& weights, const Matrix& out, const Finish& finish = {}) {
    if (out.rows == 0) return;
    std::optional<GemmBackend> gemm;
    if (layer.method == ConvolutionMethod::gathered) gemm = layer.backend;
    if (layer.method == ConvolutionMethod::automatic)
        gemm = faster_than_fused(runtime, layer, in, weights, out);
    if (gemm) {
        multiply_gathered(runtime, table_of(layer.rules), in, {}, weights.layouts().factor(runtime, *gemm),
                          out, finish);
    } else {
        multiply_fused(runtime, pairs_of(runtime, layer.rules), in, weights, out, finish);
    }
}

/// The weights that take gradients back through a convolution.
ConvolutionWeights transposed(Runtime& runtime, const Matrix& weights, std::size_t taps, bool reverses_taps) {
    const Matrix out = scratch_matrix(runtime, taps * weights.columns, weights.rows / taps);
    launch_strips(runtime, {steps_file}, "transpose_taps", out,
                  arguments(weights, taps, reverses_taps, weights.columns, out.rows, out.columns, out));
    return {out, taps, false};
}

Matrix sum_of(Runtime& runtime, const Matrix& in) {
    Matrix sum = scratch_matrix(runtime, 1, in.columns);
    sum_rows(runtime, in, sum);
    return sum;
}

}  // namespace

void convolve(Runtime& runtime, const Convolution& layer, const Matrix& in, const ConvolutionWeights& weights,
              const Matrix& out, const Finish& finish) {
    if (!layer.has_ground) return convolve_sites(runtime, layer, in, weights, out, finish);
    if (layer.method == ConvolutionMethod::gathered) {
        return multiply_gathered(runtime, table_of(layer.rules), in, ground_row(in),
                                 weights.layouts().factor(runtime, layer.backend), out, finish);
    }
    const Matrix of_ground = scratch_matrix(runtime, 1, out.columns);
    convolve_ground(runtime, ground_row(in), weights, finish.bias, 1, of_ground);
    convolve_sites(runtime, layer, above_ground(runtime, in), weights, site_rows(out),
                   {of_ground, finish.residual, finish.negative_slope});
    finish_rows(runtime, {}, ground_row(out),
                {of_ground, finish.residual.row_range(out.rows - 1, 1), finish.negative_slope});
}

void convolve_backward(Runtime& runtime, const Convolution& layer, const Matrix& in, const Matrix& weights,
                       const Matrix& out_gradient, const Matrix& in_gradient, const Matrix& weight_gradient) {
    const RuleTable& table = table_of(layer.rules);
    const Matrix total = layer.has_ground ? sum_of(runtime, out_gradient) : Matrix{};
    multiply_pairs(runtime, pairs_of(runtime, layer.rules), layer.has_ground ? above_ground(runtime, in) : in,
                   out_gradient, layer.has_ground ? ground_row(in) : Matrix{}, total, weight_gradient);
    if (!in_gradient.buffer.native()) return;

    const ConvolutionWeights backwards = transposed(runtime, weights, table.taps, table.is_mirrored);
    const RuleBook inverse = table.is_mirrored ? layer.rules : layer.rules.inverse();
    const Matrix of_sites = in_gradient.row_range(0, table.inputs);
    convolve_sites(runtime, {inverse, false, layer.method, layer.backend}, out_gradient, backwards, of_sites);
    // The ground state gets what every tap would send back, less what went to the sites.
    if (layer.has_ground) {
        convolve_ground(runtime, total, backwards, sum_of(runtime, of_sites), -1, ground_row(in_gradient));
    }
}

void project(Runtime& runtime, GemmBackend backend, const Matrix& in, const ConvolutionWeights& weights,
             const Matrix& out, const Finish& finish) {
    if (choose_backend(runtime, backend) == GemmBackend::tiled) {
        return multiply_fused(runtime, own_rows(runtime, out.rows), in, weights, out, finish);
    }
    multiply(runtime, in, weights.layouts().factor(runtime, backend), out);
    finish_rows(runtime, out, out, finish);
}

void project_backward(Runtime& runtime, GemmBackend backend, const Matrix& in, const Matrix& weights,
                      const Matrix& out_gradient, const Matrix& in_gradient, const Matrix& weight_gradient) {
    multiply_pairs(runtime, own_rows(runtime, in.rows), in, out_gradient, {}, {}, weight_gradient);
    if (!in_gradient.buffer.native()) return;
    project(runtime, backend, out_gradient, transposed(runtime, weights, 1, false), in_gradient);
}

}  // namespace pointcl::nn
