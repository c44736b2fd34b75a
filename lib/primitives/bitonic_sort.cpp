#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "primitives/sort.hpp"

namespace pointcl {

std::size_t bitonic_tile(const Runtime& runtime) {
    constexpr std::size_t pair_bytes = 12;
    return std::min<std::size_t>(1024, std::bit_floor(runtime.local_memory() / pair_bytes));
}

void bitonic_sort(Runtime& runtime, const Pairs& pairs) {
    const std::size_t tile = bitonic_tile(runtime);
    const Program program{"primitives/bitonic_sort.cl",
                          fmt::format("{} -DTILE={}", key_define(pairs.key_type), tile)};
    const Kernel in_tiles = runtime.kernel(program, "bitonic_tiles", runtime.tuning().search_group);
    const auto run_in_tiles = [&](std::size_t size, std::size_t stride, std::size_t steps) {
        runtime.launch(in_tiles, divide_up(pairs.count, tile) * in_tiles.group,
                       {pairs.keys, pairs.values, pairs.count, size, stride, steps});
    };

    const std::size_t padded = std::bit_ceil(pairs.count);
    const std::size_t merges = std::countr_zero(std::min(tile, padded));
    run_in_tiles(2, 1, merges * (merges + 1) / 2);
    for (std::size_t size = 2 * tile; size <= padded; size *= 2) {
        runtime.finish();
        runtime.report(static_cast<double>(std::countr_zero(size) - 1) / std::countr_zero(padded));
        std::size_t stride = size / 2;
        for (; stride >= tile; stride /= 8) {
            runtime.launch(runtime.kernel(program, "bitonic_steps"), round_up(pairs.count, 2 * stride) / 8,
                           {pairs.keys, pairs.values, pairs.count, stride / 4, 2 * stride == size});
        }
        run_in_tiles(size, stride, std::bit_width(stride));
    }
}

}  // namespace pointcl
