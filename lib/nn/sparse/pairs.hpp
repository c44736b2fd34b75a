#pragma once

#include <cstddef>

#include "nn/sparse/rules.hpp"

namespace pointcl::nn {

/// The taps of a rule book that read a site, by tap and then by block of outputs. pairs.cl has the layout.
struct PairLists {
    std::size_t taps = 0;
    std::size_t block_rows = 0;
    std::size_t blocks = 0;
    std::size_t count = 0;
    Buffer starts;
    Buffer pairs;
};

/// Built on first use, and kept with the rule book.
const PairLists& pairs_of(Runtime& runtime, const RuleBook& rules);

/// Those of a filter of one site, where each row reads its own.
PairLists own_rows(Runtime& runtime, std::size_t rows);

}  // namespace pointcl::nn
