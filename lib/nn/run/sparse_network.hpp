#pragma once

#include <cstdint>
#include <vector>

#include "nn/run/sparse_pass.hpp"

namespace pointcl::nn {

/// A sparse model's weights on the device, with its batch norms folded in.
class SparseNetwork {
public:
    /// Call it inside a stage.
    SparseNetwork(const Context& context, const Model& model, const NetworkOptions& options);

    [[nodiscard]] Array infer(const Sites& sites, const Array& features, std::uint64_t seed) const;
    [[nodiscard]] const SparseSetup& setup() const { return setup_; }
    [[nodiscard]] const StepWeights& weights(const Step& step) const { return weights_[step.result]; }

private:
    void run(const Sites& sites, const Matrix& features, std::uint64_t seed, const Matrix& output) const;
    void run_in_passes(const Sites& sites, const Matrix& features, std::uint64_t seed,
                       const Matrix& output) const;

    SparseSetup setup_;
    std::vector<StepWeights> weights_;  ///< By the step's result.
};

/// Throws unless the network is sparse.
const SparseNetwork& sparse_of(const Network& network, std::string_view operation);

std::vector<LayerSummary> summarize(const SparseSetup& setup, const Sites& sites, std::uint64_t seed);

}  // namespace pointcl::nn
