#pragma once

#include <cstdint>

#include "nn/lattice/site_table.hpp"
#include "nn/lattice/window.hpp"
#include "nn/sparse/rules.hpp"

/// The steps of a rule book. Call them inside a stage.
namespace pointcl::nn {

/// Of a window that is not submanifold.
SiteTable output_sites(Runtime& runtime, const SiteTable& input, const Window& window);

struct MatchedTaps {
    RuleTable table;
    Buffer pairs;  ///< Counters, for count_pairs.
};

MatchedTaps match_taps(Runtime& runtime, const SiteTable& input, const SiteTable& output,
                       const Window& window);

RuleTable invert(Runtime& runtime, const RuleTable& table);

/// Waits for the device.
std::uint64_t count_pairs(Runtime& runtime, const MatchedTaps& matched);

}  // namespace pointcl::nn
