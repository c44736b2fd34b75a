#include "survey/job/stream.hpp"

#include <algorithm>

namespace pointcl::survey {

void stream_inputs(Run& run, const std::function<void(Cloud&)>& use,
                   const std::function<void(const Input&)>& finish) {
    for (Input& input : run.inputs) input.is_empty = true;  // until it is read, so that it gives no unit
    const auto look_into = [](Input& input, Batches& batches) {
        Cloud first;
        batches.add_to(first, 1);
        input.layout = first.select({});
        input.is_empty = first.size() == 0;
        return first;
    };
    // The first file may lack the CRS that others give.
    for (Input& input : run.inputs) {
        if (run.inputs.size() == 1 || !run.crs().name.empty() || input.is_stream()) continue;
        Batches batches(input, run.read_options(false));
        look_into(input, batches);
    }
    run.agree_on_units();
    const Crs* last = nullptr;
    for (Input& input : run.inputs) {
        if (!input.is_target) continue;
        Batches batches(input, run.read_options(true));
        Cloud first = look_into(input, batches);
        if (!input.is_empty) {
            const Crs* before = std::exchange(last, &input.layout.crs);
            if (!before || before->name != last->name || before->metres_per_unit != last->metres_per_unit)
                run.agree_on_units();
        }
        // Two batches are in hand at once. Small ones stay in the cache.
        const std::size_t rows =
            std::clamp<std::size_t>(run.memory.batch_bytes() / 2 / point_bytes(first), 1, 1 << 18);
        batches.add_to(first, rows - 1);
        const auto take = [&](Cloud& batch) {
            input.points += batch.size();
            input.extent.add(batch.points());
            use(batch);
            run.monitor.advance();
        };
        take(first);
        first = {};
        batches.for_each(rows, take);
        if (finish) finish(input);
        run.count(input);
    }
}

}  // namespace pointcl::survey
