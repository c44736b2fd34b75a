#pragma once

#include <cstddef>
#include <functional>

#include "runtime/runtime.hpp"

namespace pointcl {

struct Pace {
    std::size_t step;  ///< The length of the first piece. Others are multiples of it, or `most`.
    std::size_t most;  ///< No piece is longer.
    /// Where the work starts within its stage's progress, and its share of that.
    double progress_before = 0;
    double progress_share = 1;
};

/// Calls launch(begin, end) for pieces of [0, count), sized by the clock to take some tens of milliseconds.
/// That keeps display watchdogs quiet, and lets progress and cancelling through. A lone piece is not waited
/// for.
void paced_launches(Runtime& runtime, std::size_t count, Pace pace,
                    const std::function<void(std::size_t begin, std::size_t end)>& launch);

}  // namespace pointcl
