#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/runtime.hpp"

namespace pointcl::nn {

/// Large buffers are worth reusing. Small ones would only push them out of the runtime's scratch memory.
inline Buffer work_buffer(Runtime& runtime, std::size_t bytes) {
    return bytes < 128 * 1024 ? runtime.allocate(bytes) : runtime.scratch(bytes);
}

/// At least `count` 32-bit values, all with that pattern.
inline Buffer filled_buffer(Runtime& runtime, std::size_t count, std::uint32_t pattern) {
    const std::size_t blocks = divide_up(count, 8);
    Buffer values = work_buffer(runtime, blocks * 32);
    runtime.launch(runtime.kernel({"nn/lattice/fill.cl"}, "fill_blocks"), blocks, {blocks, pattern, values});
    return values;
}

}  // namespace pointcl::nn
