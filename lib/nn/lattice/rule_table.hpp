#pragma once

#include <cstdint>

#include "nn/lattice/site_table.hpp"
#include "nn/lattice/window.hpp"
#include "nn/sparse/rules.hpp"

/// The steps of a rule book. Call them inside a stage.
namespace pointcl::nn {

/// Of a window that is not submanifold.
SiteTable output_sites(Runtime& runtime, const SiteTable& input, const Window& window);

RuleTable match_taps(Runtime& runtime, const SiteTable& input, const SiteTable& output, const Window& window);

RuleTable invert(Runtime& runtime, const RuleTable& table);

std::uint64_t count_pairs(Runtime& runtime, const RuleTable& table);

}  // namespace pointcl::nn
