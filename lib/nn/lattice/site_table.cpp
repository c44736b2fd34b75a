#include "nn/lattice/site_table.hpp"

#include <vector>

namespace pointcl::nn {

SiteTable table_with_offsets(Runtime& runtime, const Buffer& offsets, std::size_t clouds,
                             const SiteBox& box) {
    const auto starts = runtime.download<std::uint32_t>(offsets, clouds + 1);
    if (starts.back() == 0) return empty_table(clouds);
    return {Offsets(starts.begin(), starts.end()), box, SiteRows(runtime, starts.back())};
}

Buffer upload_offsets(Runtime& runtime, const Offsets& offsets) {
    if (offsets.size() <= 2) return {};
    return runtime.upload(std::vector<std::uint32_t>(offsets.begin(), offsets.end()));
}

Extent extent_of(Runtime& runtime, const SiteRows& rows, std::size_t clouds) {
    const Tuning& tuning = runtime.tuning();
    const std::size_t runs = divide_up(rows.count, tuning.run_length);
    const Buffer extents = work_buffer(runtime, runs * sizeof(Extent));
    runtime.launch(runtime.kernel({"nn/lattice/sites.cl"}, "measure_sites", tuning.search_group), runs,
                   {rows.sites, rows.clouds, rows.count, clouds, tuning.run_length, extents});
    Extent whole;
    for (const Extent& part : runtime.download<Extent>(extents, runs)) {
        whole.box.add(part.box);
        whole.largest_sum = std::max(whole.largest_sum, part.largest_sum);
        whole.descents += part.descents;
    }
    return whole;
}

SiteTable distinct_sites(Runtime& runtime, const SortedKeys& sorted, std::size_t count,
                         const KeyLayout& layout, const SiteBox& box) {
    const Program program = layout.program("nn/lattice/distinct.cl");
    const Buffer offsets = work_buffer(runtime, (layout.clouds + 1) * 4);
    runtime.launch(runtime.kernel(program, "find_clouds"), layout.clouds + 1,
                   {sorted.keys, count, sorted.places, layout.clouds, layout.bits, offsets});
    SiteTable table = table_with_offsets(runtime, offsets, layout.clouds, box);
    runtime.launch(runtime.kernel(program, "list_firsts"), count,
                   {sorted.keys, count, sorted.places, table.rows.count, layout.low, layout.bits,
                    table.rows.sites, table.rows.clouds});
    return table;
}

SortedRows sort_rows(Runtime& runtime, const SiteRows& rows, std::size_t clouds, const SiteBox& box) {
    const KeyLayout layout(box, clouds);
    const Buffer keys = work_buffer(runtime, rows.count * layout.key_bytes());
    runtime.launch(runtime.kernel(layout.program("nn/lattice/distinct.cl"), "key_sites"), rows.count,
                   {rows.sites, rows.clouds, rows.count, clouds, layout.low, layout.bits, keys});
    const SortedKeys sorted = sort_keys(runtime, layout, keys, rows.count);
    return {distinct_sites(runtime, sorted, rows.count, layout, box), sorted};
}

}  // namespace pointcl::nn
