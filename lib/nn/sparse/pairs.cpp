#include "nn/sparse/pairs.hpp"

#include <cstdint>

#include "primitives/scan.hpp"

namespace pointcl::nn {
namespace {

constexpr std::string_view kernel_file = "nn/sparse/pairs.cl";

PairLists empty_lists(Runtime& runtime, std::size_t rows, std::size_t taps, std::size_t count) {
    const std::size_t block_rows = rows_of_a_block(runtime);
    const std::size_t blocks = divide_up(rows, block_rows);
    return {taps,
            block_rows,
            blocks,
            count,
            runtime.scratch((taps * blocks + 1) * sizeof(std::uint32_t)),
            runtime.scratch((count + pairs_read_ahead) * 2 * sizeof(std::uint32_t))};
}

PairLists list_pairs(Runtime& runtime, const RuleTable& table, std::size_t count) {
    PairLists lists = empty_lists(runtime, table.outputs, table.taps, count);
    const std::size_t items = lists.taps * lists.blocks;
    if (items == 0) return lists;
    const std::size_t group = runtime.tuning().search_group;
    const Buffer marks = runtime.scratch(items * lists.block_rows / 8);
    runtime.launch(
        runtime.kernel({kernel_file}, "mark_pairs", group),
        lists.blocks * divide_up(lists.taps, runtime.tuning().lanes),
        {table.rows, table.outputs, table.taps, lists.block_rows, lists.blocks, marks, lists.starts});
    exclusive_scan(runtime, lists.starts, items + 1);
    runtime.launch(
        runtime.kernel({kernel_file}, "list_pairs", group), items,
        {table.rows, table.taps, lists.block_rows, lists.blocks, marks, lists.starts, lists.pairs});
    return lists;
}

}  // namespace

const PairLists& pairs_of(Runtime& runtime, const RuleBook& rules) {
    const RuleTable& table = table_of(rules);
    if (!table.lists) table.lists = std::make_shared<PairLists>(list_pairs(runtime, table, rules.pairs()));
    return *table.lists;
}

PairLists own_rows(Runtime& runtime, std::size_t rows) {
    PairLists lists = empty_lists(runtime, rows, 1, rows);
    runtime.launch(runtime.kernel({kernel_file}, "list_own_rows"), rows,
                   {rows, lists.block_rows, lists.starts, lists.pairs});
    return lists;
}

}  // namespace pointcl::nn
