#include "nn/lattice/rule_table.hpp"

#include <numeric>
#include <utility>

#include "nn/lattice/collect.hpp"

namespace pointcl::nn {
namespace {

/// As in rules.cl.
constexpr std::size_t end_keys = 32, pair_counters = 32, most_lines = 16;
/// The most entries that a work-item of invert.cl reads.
constexpr std::size_t entries_per_item = 32;

/// The window whose readers are the output's sites. Floored ones tile the input.
Window reach_of(const Window& window) {
    if (window.sites == OutputSites::reached) return window;
    return {.size = window.stride, .stride = window.stride};
}

}  // namespace

SiteTable output_sites(Runtime& runtime, const SiteTable& input, const Window& window) {
    if (input.rows.count == 0) return empty_table(input.clouds());
    const Window reach = reach_of(window);
    SiteBox box = reach.readers_of(input.box);
    if (window.output.size.empty() && !box_of(window.output).holds(box)) {
        fail(ErrorCode::unsupported,
             "RuleBook: the output's coordinates are out of range: the limit is 2^30 from 0");
    }
    box.clip(box_of(window.output));
    auto expected = static_cast<double>(input.rows.count);
    for (std::size_t slot = 0; slot < 4; ++slot)
        expected *= static_cast<double>(reach.size[slot]) * reach.divisor[slot] / reach.stride[slot];
    return collect_sites(
        runtime, {.file = "nn/lattice/reach.cl",
                  .kernel = "reach_outputs",
                  .items = input.rows.count,
                  .arguments = {input.rows.sites, input.rows.clouds, input.rows.count, reach.span(),
                                reach.stride, reach.phase, reach.divisor, reach.dilation, reach.corner},
                  .expected = static_cast<std::size_t>(expected),
                  .clouds = input.clouds(),
                  .box = box,
                  .corner = corner_of(window.output)});
}

MatchedTaps match_taps(Runtime& runtime, const SiteTable& input, const SiteTable& output,
                       const Window& window) {
    const std::size_t inputs = input.rows.count, outputs = output.rows.count;
    RuleTable table{inputs, outputs, window.taps,
                    work_buffer(runtime, round_up(outputs * window.taps, entries_per_item) * 4)};
    table.is_mirrored =
        window.sites == OutputSites::submanifold && window.corner == 0 && window.taps % 2 == 1;
    if (outputs == 0) return {table};

    // In a box that holds every window, no tap's key wraps into another line of sites.
    SiteBox box = window.read_by(output.box);
    box.add(input.box);
    const KeyLayout layout(box, input.clouds());
    const Program program = layout.program("nn/lattice/rules.cl");
    const Buffer keys = work_buffer(runtime, (inputs + end_keys) * layout.key_bytes());
    const Buffer starts = work_buffer(runtime, outputs * layout.key_bytes());
    const Buffer pairs = work_buffer(runtime, pair_counters * 4);
    runtime.launch(
        runtime.kernel(program, "key_windows"), std::max(inputs + end_keys, outputs),
        {input.rows.sites, input.rows.clouds, inputs, output.rows.sites, output.rows.clouds, outputs,
         window.stride, window.phase, window.divisor, layout.low, layout.bits, keys, starts, pairs});

    Int4 lines = window.size;
    const std::int32_t line_length = window.dilation[3] == 1 ? std::exchange(lines[3], 1) : 1;
    const std::size_t line_count = std::reduce(lines.begin(), lines.end(), 1, std::multiplies{});
    // A CPU merges runs of outputs. A GPU searches for each output.
    const Tuning& tuning = runtime.tuning();
    const std::size_t run_length =
        tuning.lanes == 1 ? 1
                          : divide_up(2 * tuning.run_length, std::min(line_count, most_lines) * line_length);
    const std::size_t bundles = tuning.lanes == 1 ? line_count : divide_up(line_count, most_lines);
    runtime.launch(runtime.kernel(program, "match_taps", tuning.search_group),
                   divide_up(outputs, run_length) * bundles,
                   {keys, input.order, inputs, starts, output.order, outputs, run_length, lines, line_length,
                    window.dilation, window.corner, window.taps, layout.bits, table.rows, pairs});
    return {table, pairs};
}

RuleTable invert(Runtime& runtime, const RuleTable& table) {
    const Buffer rows = filled_buffer(runtime, table.inputs * table.taps, UINT32_MAX);
    const std::size_t entries = table.outputs * table.taps;
    runtime.launch(runtime.kernel({"nn/lattice/invert.cl"}, "invert_rows"),
                   divide_up(entries, 4 * runtime.tuning().lanes), {table.rows, entries, table.taps, rows});
    return {table.outputs, table.inputs, table.taps, rows, table.is_mirrored};
}

std::uint64_t count_pairs(Runtime& runtime, const MatchedTaps& matched) {
    const auto pairs =
        runtime.download<std::uint32_t>(matched.pairs, matched.table.outputs ? pair_counters : 0);
    return std::accumulate(pairs.begin(), pairs.end(), std::uint64_t{0});
}

}  // namespace pointcl::nn
