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
    /// For lists of only the later outputs: where the first block begins, and where they lie in `starts`.
    std::size_t first_row = 0;
    std::size_t first_start = 0;
};

/// The products read this many pairs past a list.
inline constexpr std::size_t pairs_read_ahead = 128;

/// Large blocks fill a CPU's tiles and reuse each tap's weights. Small ones give a GPU more work-groups.
inline std::size_t rows_of_a_block(const Runtime& runtime) {
    return runtime.tuning().lanes > 1 ? 256 : 128;
}

/// Built on first use, and kept with the rule book.
const PairLists& pairs_of(Runtime& runtime, const RuleBook& rules);

/// Those of a filter of one site, where each row reads its own.
PairLists own_rows(Runtime& runtime, std::size_t rows);

}  // namespace pointcl::nn
