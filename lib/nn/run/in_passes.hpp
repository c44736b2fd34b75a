#pragma once

#include <algorithm>
#include <cstddef>

#include <pointcl/error.hpp>

namespace pointcl::nn {

/// Calls run(first, count) until all clouds are done: at most `most` at a time, and fewer whenever memory
/// runs out.
template <class Run>
void in_passes(std::size_t clouds, std::size_t most, const Run& run) {
    for (std::size_t first = 0; first < clouds;) {
        const std::size_t count = std::min(most, clouds - first);
        try {
            run(first, count);
            first += count;
        } catch (const Error& error) {
            if (error.code() != ErrorCode::out_of_memory || count == 1) throw;
            most = count / 2;
        }
    }
}

}  // namespace pointcl::nn
