#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/fail.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/run/plan.hpp"
#include "runtime/runtime.hpp"

namespace pointcl::nn {

/// Runs `work`, and puts the operation and the layer before the message of its error.
template <class Work>
void naming(std::string_view operation, const SparseGraph::Layer& layer, const Work& work) {
    try {
        work();
    } catch (const Error& error) {
        if (error.code() == ErrorCode::cancelled) throw;
        fail(error.code(), "{}: layer {}: {}", operation, in_quotes(layer.name), error.what());
    }
}

/// All of a network's rule books on one input, each built once.
class RuleBooks {
public:
    /// Throws if the sites do not suit a layer. Call it inside a stage; its time is the stage "rules".
    RuleBooks(Runtime& runtime, const Plan& plan, const Sites& input, std::uint64_t seed,
              std::string_view operation);

    /// The pairs that a layer runs over.
    [[nodiscard]] RuleBook of(const SparseGraph::Layer& layer) const;
    [[nodiscard]] const Sites& sites(std::size_t set) const { return sets_[set]; }
    [[nodiscard]] std::size_t clouds() const { return sets_.front().offsets().size() - 1; }

private:
    void add_book(const SparseGraph& graph, std::uint64_t seed);

    std::vector<RuleBook> books_;
    std::vector<Sites> sets_;
};

/// Throws unless the sites are on the context, and of the network's lattice and dimensions.
void require_sites(const Context& context, const Plan& plan, const Sites& sites, std::string_view operation);

}  // namespace pointcl::nn
