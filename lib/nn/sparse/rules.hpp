#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <pointcl/sites.hpp>

#include "runtime/runtime.hpp"

namespace pointcl::nn {

/// The pairs of a rule book in the form that the convolutions want, which they derive on first use.
struct PairLists;

/// A rule book as the layers read it. Under one tap, no two outputs read the same input.
struct RuleTable {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::size_t taps = 0;
    Buffer rows;                               ///< int32 [outputs, taps]: the input's row, or -1.
    bool is_mirrored = false;                  ///< The inverse is this table with its taps reversed.
    mutable std::shared_ptr<PairLists> lists;  ///< Guarded by the runtime's stage.
};

/// It lives as long as the rule book. The inverse of a rule book is built once, and kept with it.
const RuleTable& table_of(const RuleBook& rules);

const Context& context_of(const Sites& sites);

/// These need no device. They throw if the filter does not suit the grid; a caller adds the layer's name.
/// Sizes come back with a value for each axis. A stride may leave a remainder, which is dropped.
SiteGrid checked_grid(const SiteGrid& grid);
std::size_t count_taps(const SiteGrid& grid, const Filter& filter);
SiteGrid output_grid(const SiteGrid& grid, const Filter& filter);
SiteGrid output_grid(const SiteGrid& grid, const FractionalFilter& filter);

}  // namespace pointcl::nn
