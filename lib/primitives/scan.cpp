#include "primitives/scan.hpp"

namespace pointcl {

void exclusive_scan(Runtime& runtime, const Buffer& values, std::size_t count) {
    const Program program{"primitives/scan.cl"};
    const Tuning& tuning = runtime.tuning();
    const std::size_t runs = divide_up(count, tuning.run_length);
    const Buffer sums = runtime.allocate(runs * sizeof(std::uint32_t));
    const std::vector<KernelArgument> arguments{values, count, tuning.run_length, sums};
    if (runs > 1) {
        runtime.launch(runtime.kernel(program, "sum_runs", tuning.search_group), runs, arguments);
        exclusive_scan(runtime, sums, runs);
    }
    runtime.launch(runtime.kernel(program, "scan_runs", tuning.search_group), runs, arguments);
}

}  // namespace pointcl
