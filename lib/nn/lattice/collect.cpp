#include "nn/lattice/collect.hpp"

#include "primitives/scan.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {
namespace {

constexpr std::size_t block_bits = 256;

/// Clearing and counting a block costs less than sorting a key, and takes about as much memory.
bool suits_bitmap(const KeyLayout& layout, std::size_t expected) {
    constexpr std::size_t free_blocks = 512, word_index_bits = 31;
    return layout.key_bits <= word_index_bits + 5 &&
           (layout.clouds << layout.site_bits) / block_bits <= expected + free_blocks;
}

void run_source(Runtime& runtime, const SiteSource& source, const KeyLayout& layout, const Buffer& marks,
                const Buffer& places, const Buffer& keys) {
    std::vector<KernelArgument> arguments = source.arguments;
    arguments.insert(arguments.end(),
                     {source.box.low, source.box.high, layout.bits, source.corner, marks, places, keys});
    runtime.launch(runtime.kernel(layout.program(source.file), source.kernel), source.items, arguments);
}

SiteTable collect_by_bitmap(Runtime& runtime, const SiteSource& source, const KeyLayout& layout) {
    const auto kernel = [&](std::string_view name) {
        return runtime.kernel(layout.program("nn/lattice/bitmap.cl"), name);
    };
    const std::size_t blocks = divide_up(layout.clouds << layout.site_bits, block_bits) + 1;
    const Buffer marks = filled_buffer(runtime, blocks * block_bits / 32, 0);
    const Buffer places = work_buffer(runtime, blocks * 4);
    const Buffer offsets = work_buffer(runtime, (layout.clouds + 1) * 4);
    run_source(runtime, source, layout, marks, {}, {});
    runtime.launch(kernel("count_marks"), blocks, {marks, blocks, places});
    exclusive_scan(runtime, places, blocks);
    runtime.launch(kernel("find_marked_clouds"), layout.clouds + 1,
                   {marks, places, layout.clouds, layout.bits, offsets});
    SiteTable table = table_with_offsets(runtime, offsets, layout.clouds, source.box);
    runtime.launch(kernel("list_marks"), blocks,
                   {marks, blocks, places, layout.low, layout.bits, table.rows.sites, table.rows.clouds});
    return table;
}

SiteTable collect_by_sort(Runtime& runtime, const SiteSource& source, const KeyLayout& layout) {
    const Buffer places = work_buffer(runtime, (source.items + 1) * 4);
    run_source(runtime, source, layout, {}, places, {});
    exclusive_scan(runtime, places, source.items + 1);
    const std::size_t count = runtime.download<std::uint32_t>(places, 1, source.items).front();
    if (count == 0) return empty_table(layout.clouds);
    require_int32_rows(count, source.kernel);
    const Buffer keys = work_buffer(runtime, count * layout.key_bytes());
    run_source(runtime, source, layout, {}, places, keys);
    return distinct_sites(runtime, sort_keys(runtime, layout, keys, count), count, layout, source.box);
}

}  // namespace

SiteTable collect_sites(Runtime& runtime, const SiteSource& source) {
    if (source.items == 0 || source.box.is_empty()) return empty_table(source.clouds);
    const KeyLayout layout(source.box, source.clouds);
    return suits_bitmap(layout, source.expected) ? collect_by_bitmap(runtime, source, layout)
                                                 : collect_by_sort(runtime, source, layout);
}

}  // namespace pointcl::nn
