#pragma once

#include <cstddef>
#include <memory>

#include <pointcl/convolution.hpp>

#include "primitives/matrix.hpp"

/// Sparse layers on matrices. Call them inside a stage. Every sum has a fixed order, so results repeat.
///
/// With `has_ground`, each matrix of features or of their gradients has one more row after those of its
/// sites: the ground state. Matrices of features come from scratch_matrix, or are column ranges of one that
/// start on a strip. What lies between their rows is undefined, and their last strip is written whole.
namespace pointcl::nn {

struct Convolution {
    RuleBook rules;
    bool has_ground = false;
    ConvolutionMethod method = ConvolutionMethod::automatic;
    GemmBackend backend = GemmBackend::automatic;
};

/// A convolution's weights, which it lays out for a method on first use and keeps so. Training makes new ones
/// for each step. Copies share them.
class ConvolutionWeights {
public:
    /// `values` is [taps * inputs, outputs], with any stride and offset. Lasting weights take no scratch
    /// memory.
    ConvolutionWeights(const Matrix& values, std::size_t taps, bool is_lasting);

    struct Layouts;
    [[nodiscard]] Layouts& layouts() const { return *layouts_; }

private:
    std::shared_ptr<Layouts> layouts_;
};

/// What follows a convolution, in this order.
struct Finish {
    Matrix bias;      ///< None, or one row, with any offset.
    Matrix residual;  ///< None, or as large as the output; it is added.
    float negative_slope = 1;
};

/// `out` overlaps neither `in` nor the residual.
void convolve(Runtime& runtime, const Convolution& layer, const Matrix& in, const ConvolutionWeights& weights,
              const Matrix& out, const Finish& finish = {});

/// The gradients of the bare convolution, which overwrite what was there. `in_gradient` may have no buffer.
/// `weights` and `weight_gradient` are [taps * inputs, outputs], with any stride and offset.
void convolve_backward(Runtime& runtime, const Convolution& layer, const Matrix& in, const Matrix& weights,
                       const Matrix& out_gradient, const Matrix& in_gradient, const Matrix& weight_gradient);

/// The same two for a filter of one site, which needs no rule book: `weights` is [inputs, outputs].
void project(Runtime& runtime, GemmBackend backend, const Matrix& in, const ConvolutionWeights& weights,
             const Matrix& out, const Finish& finish = {});
void project_backward(Runtime& runtime, GemmBackend backend, const Matrix& in, const Matrix& weights,
                      const Matrix& out_gradient, const Matrix& in_gradient, const Matrix& weight_gradient);

/// One row, with any offset, that holds the sum of all: the gradient of a bias.
void sum_rows(Runtime& runtime, const Matrix& in, const Matrix& sum);

/// With `winners`, it also notes there what the backward pass needs.
void max_pool(Runtime& runtime, const RuleBook& rules, bool has_ground, const Matrix& in, const Matrix& out,
              Buffer* winners = nullptr);
void max_pool_backward(Runtime& runtime, const RuleBook& rules, bool has_ground, const Buffer& winners,
                       const Matrix& out_gradient, const Matrix& in_gradient);

}  // namespace pointcl::nn
