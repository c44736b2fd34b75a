#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <pointcl/array.hpp>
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
};

/// Runs float32 [N, C], or a batch [B, N, C], of finite values through the network. The result is [classes]
/// from a classifier and [N, classes] from a segmenter, after B if the input has it: log-probabilities from
/// PointNet++, and logits from DGCNN. A batch goes in as many passes as the memory budget needs.
/// Context::timings has the stages "sampling", "search", "grouping" and "gemm".
POINTCL_API Array infer(const Network& network, const Array& input, const InferOptions& options = {});

}  // namespace pointcl
