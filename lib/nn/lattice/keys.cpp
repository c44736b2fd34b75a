#include "nn/lattice/keys.hpp"

#include "primitives/scan.hpp"
#include "primitives/sort.hpp"

namespace pointcl::nn {

KeyLayout::KeyLayout(const SiteBox& box, std::size_t cloud_count) : low(box.low), clouds(cloud_count) {
    for (std::size_t slot = 0; slot < 4; ++slot) {
        const auto extent = static_cast<std::uint64_t>(std::int64_t{box.high[slot]} - box.low[slot]);
        bits[slot] = static_cast<std::int32_t>(std::bit_width(extent));
        site_bits += bits[slot];
    }
    key_bits = site_bits + std::bit_width(clouds);
    if (key_bits - bits[2] - bits[3] > 63) {
        fail(ErrorCode::unsupported,
             "the sites of {} clouds in four dimensions spread too far: the clouds and the first two axes "
             "need {} "
             "bits, and the limit is 63",
             clouds, key_bits - bits[2] - bits[3]);
    }
}

SortedKeys sort_keys(Runtime& runtime, const KeyLayout& layout, const Buffer& keys, std::size_t count) {
    const auto kernel = [&](std::string_view name) {
        return runtime.kernel(layout.program("nn/lattice/distinct.cl"), name);
    };
    Pairs pairs{keys, work_buffer(runtime, count * 4), count, DataType::uint64, layout.key_bits};
    runtime.launch(kernel("number_rows"), count, {count, pairs.values});
    if (layout.is_wide()) {
        // A word at a time, which needs the sort that keeps any order of equal keys.
        const std::size_t low_bits = layout.bits[2] + layout.bits[3];
        pairs.keys = work_buffer(runtime, count * 8);
        for (const int word : {0, 1}) {
            runtime.launch(kernel("gather_words"), count, {keys, pairs.values, count, word, pairs.keys});
            pairs.key_bits = word == 0 ? low_bits : layout.key_bits - low_bits;
            sort_pairs(runtime, pairs, SortMethod::radix);
        }
        pairs.keys = work_buffer(runtime, count * layout.key_bytes());
        runtime.launch(kernel("gather_keys"), count, {keys, pairs.values, count, pairs.keys});
    } else {
        sort_pairs(runtime, pairs);
    }
    const Buffer places = work_buffer(runtime, (count + 1) * 4);
    runtime.launch(kernel("mark_firsts"), count + 1, {pairs.keys, count, places});
    exclusive_scan(runtime, places, count + 1);
    return {pairs.keys, pairs.values, places};
}

}  // namespace pointcl::nn
