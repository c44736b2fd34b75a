#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/array.hpp>
#include <pointcl/convolution.hpp>
#include <pointcl/gemm.hpp>
#include <pointcl/index.hpp>
#include <pointcl/model.hpp>

/// Inference on the device. See docs/networks.md.
namespace pointcl {

struct NetworkOptions {
    /// For the layers from the first on; the rest are exact. By default those that the model's file asks for.
    std::optional<std::vector<Approximation>> approximations;
    SearchMethod method = SearchMethod::automatic;  ///< Of the exact sampling and searches.
    GemmBackend backend = GemmBackend::automatic;
    ConvolutionMethod convolution = ConvolutionMethod::automatic;  ///< Of a sparse network.
};

/// A model's weights on a device. Copies share them.
class POINTCL_API Network {
public:
    Network(const Context& context, const Model& model, const NetworkOptions& options = {});

private:
    friend detail::Access;
    struct Impl;
    std::shared_ptr<const Impl> impl_;
};

struct InferOptions {
    std::vector<int> categories;  ///< A part segmenter needs one for each cloud, or one for all.
    std::uint64_t seed = 0;       ///< Of a sparse network's fractional pooling.
};

/// Runs float32 [N, C], or a batch [B, N, C], of finite values through the network. The result is [classes]
/// from a classifier and [N, classes] from a segmenter, after B if the input has it: log-probabilities from
/// PointNet++, and logits from DGCNN. A batch goes in as many passes as the memory budget needs.
/// Context::timings has the stages "sampling", "search", "grouping" and "gemm".
POINTCL_API Array infer(const Network& network, const Array& input, const InferOptions& options = {});

/// Runs a sparse network on finite float32 features [sites, C]. The result is the logits [clouds, classes] of
/// a classifier, or [sites, values + classes] of a segmenter. Context::timings has the stages "rules" and
/// "layers".
POINTCL_API Array infer(const Network& network, const Sites& sites, const Array& features,
                        const InferOptions& options = {});

struct LayerSummary {
    std::string name;
    std::string kind;  ///< Such as "submanifold 3" or "max pool 3/2".
    PerAxis size;      ///< Of its output's grid, if that has bounds.
    std::size_t channels = 0;
    std::uint64_t sites = 0;              ///< The active ones of its output.
    std::uint64_t operations = 0;         ///< Multiply-adds of Q times W, as the paper counts them.
    std::uint64_t useful_operations = 0;  ///< Those of the taps that read an active site.
};

/// What each layer of a sparse network does on these sites. It builds the rule books, and runs no layer.
POINTCL_API std::vector<LayerSummary> summarize(const Network& network, const Sites& sites,
                                                const InferOptions& options = {});

/// What a sparse segmenter's input needs around a tile, for the results inside to be those of the whole.
struct ReceptiveField {
    int reach = 0;   ///< No input site that is farther along any axis changes a site's result.
    int period = 1;  ///< Shifting all sites by a multiple of this changes no result on an unbounded grid.
};

POINTCL_API ReceptiveField receptive_field(const Model& model);

}  // namespace pointcl
