#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "nn/sparse/layers.hpp"
#include "nn/sparse/pairs.hpp"
#include "primitives/gemm.hpp"

/// The products that the layers are made of.
namespace pointcl::nn {

inline constexpr std::string_view steps_file = "nn/sparse/steps.cl";

struct ConvolutionWeights::Layouts {
    Matrix values;
    std::size_t taps = 0;
    bool is_lasting = false;
    std::optional<Factor> tiled;

    Factor factor(Runtime& runtime, GemmBackend backend);
};

/// These two fill `out`, which may have only the first rows of the result.
void multiply_fused(Runtime& runtime, const PairLists& lists, const Matrix& in,
                    const ConvolutionWeights& weights, const Matrix& out, const Finish& finish);

/// Empty taps read `ground`, if it has a buffer. With that, `out` has the ground state's row too.
void multiply_gathered(Runtime& runtime, const RuleTable& table, const Matrix& in, const Matrix& ground,
                       const Factor& weights, const Matrix& out, const Finish& finish);

/// The back end with which the gathered product is faster for this layer than the fused one, and gives the
/// same bits, if there is one. It may write to `out`.
std::optional<GemmBackend> faster_than_fused(Runtime& runtime, const Convolution& layer, const Matrix& in,
                                             const ConvolutionWeights& weights, const Matrix& out);

/// The sum over each tap's pairs of the input's row times the output's gradient. A `ground` row with a buffer
/// adds its product with the row `total` under every tap.
void multiply_pairs(Runtime& runtime, const PairLists& lists, const Matrix& in, const Matrix& out_gradient,
                    const Matrix& ground, const Matrix& total, const Matrix& weight_gradient);

/// `sums` may be `out`. One without a buffer stands for zeros.
void finish_rows(Runtime& runtime, const Matrix& sums, const Matrix& out, const Finish& finish);

/// The rows of the sites, less the ground state in the last row. Then an empty site holds zeros.
Matrix above_ground(Runtime& runtime, const Matrix& in);

/// The convolution of a lattice that holds the row `ground` everywhere, plus `factor` times the row `bias`.
void convolve_ground(Runtime& runtime, const Matrix& ground, const ConvolutionWeights& weights,
                     const Matrix& bias, float factor, const Matrix& out);

inline Matrix ground_row(const Matrix& features) {
    return features.row_range(features.rows - 1, 1);
}

inline Matrix site_rows(const Matrix& features) {
    return features.row_range(0, features.rows - 1);
}

}  // namespace pointcl::nn
