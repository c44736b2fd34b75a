#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "nn/lattice_designs.hpp"
#include "support/contexts.hpp"

namespace pointcl::test::lattice {

using Clouds = std::vector<reference::LatticeCloud>;
using Tensors = std::map<std::string, std::vector<float>>;

/// A network with seeded weights, as the reference takes it and as a model, and a batch for it.
struct Trial {
    /// A cloud for each count of sites.
    explicit Trial(LatticeNetwork design, const std::vector<std::size_t>& counts = {9, 0, 25, 1, 14});

    [[nodiscard]] Sites sites(const Context& context) const;
    [[nodiscard]] Array features(const Context& context) const;
    /// For each cloud or site; some are -1.
    [[nodiscard]] std::vector<int> labels() const;

    [[nodiscard]] std::vector<float> run(const Context& context, const NetworkOptions& options = {},
                                         std::uint64_t seed = 0) const;
    [[nodiscard]] std::vector<double> expected() const { return evaluate(network, clouds).output; }
    StepResult step(const Context& context, Trainer& trainer, const StepOptions& options = {}) const;

    LatticeNetwork network;
    Model model;
    Clouds clouds;
};

/// The largest difference, as a share of the largest expected value or of `least_scale`.
double error_of(const std::vector<float>& found, const std::vector<double>& expected, double least_scale = 0);

std::string checkpoint_of(const Trainer& trainer);

/// Those of a safetensors file's bytes.
Tensors tensors_in(const std::string& bytes);

template <class Check>
void for_each_design(const Check& check) {
    for (const auto& entry : designs()) {
        CAPTURE(entry.first);
        check(Trial(entry.second));
    }
}

}  // namespace pointcl::test::lattice
