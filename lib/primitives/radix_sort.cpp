#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "primitives/scan.hpp"
#include "primitives/sort.hpp"

namespace pointcl {

void radix_sort(Runtime& runtime, Pairs& pairs) {
    const Tuning& tuning = runtime.tuning();
    const std::size_t max_digits = std::size_t{1} << tuning.radix_bits;
    const std::size_t counter_sets = std::max<std::size_t>(1, runtime.local_memory() / 2 / (4 * max_digits));
    const std::size_t group = std::min(tuning.search_group, std::bit_floor(counter_sets));
    const Program program{
        "primitives/radix_sort.cl",
        fmt::format("{} -DMAX_DIGITS={} -DGROUP={}", key_define(pairs.key_type), max_digits, group)};
    const Kernel count_digits = runtime.kernel(program, "count_digits", group);
    const Kernel scatter = runtime.kernel(program, "scatter_by_digit", group);

    // Enough runs to keep the device busy; more would only grow the table.
    const std::size_t busy_items = 8 * group * runtime.device().compute_units();
    const std::size_t run_length = std::max(tuning.radix_run, divide_up(pairs.count, busy_items));
    const std::size_t runs = divide_up(pairs.count, run_length);
    const std::size_t passes = divide_up(pairs.key_bits, tuning.radix_bits);
    const std::size_t bits = divide_up(pairs.key_bits, passes);
    const std::size_t digits = std::size_t{1} << bits;

    const Buffer table = runtime.allocate(digits * runs * sizeof(std::uint32_t));
    Buffer keys = runtime.allocate(pairs.keys.bytes());
    Buffer values = runtime.allocate(pairs.values.bytes());
    for (std::size_t pass = 0; pass < passes; ++pass) {
        runtime.report(static_cast<double>(pass) / static_cast<double>(passes));
        runtime.launch(count_digits, runs,
                       {pairs.keys, pairs.count, run_length, runs, pass * bits, digits, table});
        exclusive_scan(runtime, table, digits * runs);
        runtime.launch(scatter, runs,
                       {pairs.keys, pairs.values, pairs.count, run_length, runs, pass * bits, digits, table,
                        keys, values});
        runtime.finish();
        std::swap(pairs.keys, keys);
        std::swap(pairs.values, values);
    }
}

}  // namespace pointcl
