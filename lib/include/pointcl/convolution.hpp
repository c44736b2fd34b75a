#pragma once

#include <optional>

#include <pointcl/gemm.hpp>
#include <pointcl/sites.hpp>

/// Single sparse layers, on float32 features [sites, C]. See docs/sparse.md.
namespace pointcl {

enum class ConvolutionMethod {
    automatic,  ///< Whichever measures faster for the layer.
    gathered,   ///< The paper's: the rows of Q, in bounded chunks, times the weights through the GEMM.
    fused,      ///< One kernel gathers and multiplies, and skips empty taps.
};

/// The features of a lattice.
struct SparseFeatures {
    Array active;  ///< [sites, C]
    /// [C]: the ground state, which every other site holds. Without one, an empty site adds nothing to a
    /// convolution and takes no part in a maximum.
    std::optional<Array> ground;
};

struct ConvolutionOptions {
    std::optional<Array> bias;  ///< [outputs]
    ConvolutionMethod method = ConvolutionMethod::automatic;
    GemmBackend backend = GemmBackend::automatic;
};

/// The weights are [taps, inputs, outputs]. The result has a ground state if the input has one.
POINTCL_API SparseFeatures convolve(const RuleBook& rules, const SparseFeatures& input, const Array& weights,
                                    const ConvolutionOptions& options = {});

struct ConvolutionGradients {
    SparseFeatures input;
    Array weights;
    Array bias;
};

/// From the gradient of convolve's result. The bias of the options is not used.
POINTCL_API ConvolutionGradients convolve_backward(const RuleBook& rules, const SparseFeatures& input,
                                                   const Array& weights, const SparseFeatures& gradient,
                                                   const ConvolutionOptions& options = {});

/// An output that reads no site, and has no ground state, gets 0.
POINTCL_API SparseFeatures max_pool(const RuleBook& rules, const SparseFeatures& input);

/// The gradient of the input. Among equal values the first tap wins.
POINTCL_API SparseFeatures max_pool_backward(const RuleBook& rules, const SparseFeatures& input,
                                             const SparseFeatures& gradient);

}  // namespace pointcl
