#include "spatial/batch/morton_order.hpp"

namespace pointcl {

MortonOrder::MortonOrder(const Batch& batch, const MortonOrderOptions& options) {
    runtime_of(context_of(batch)).stage("sampling", [&] {
        Impl parts{batch, plant_forest(batch, {.curve = Curve::morton, .with_places = true})};
        if (options.shifted)
            parts.shifted = plant_forest(batch, {.curve = Curve::shifted_morton, .with_places = true});
        impl_ = std::make_shared<const Impl>(std::move(parts));
    });
}

Array morton_sample(const MortonOrder& order, std::size_t count) {
    const OrderParts& parts = parts_of(order);
    require_int32_samples(parts.batch, count, "morton_sample");
    const Context& context = context_of(parts.batch);
    Runtime& runtime = runtime_of(context);
    return runtime.stage("sampling", [&] {
        const std::size_t samples = parts.batch.clouds() * count;
        const Buffer picks = runtime.scratch(samples * sizeof(std::int32_t));
        runtime.launch(runtime.kernel({"spatial/batch/samples.cl"}, "curve_samples"), samples,
                       parts.plain.arguments({count, picks}));
        return make_array({context, DataType::int32, {parts.batch.clouds(), count}, picks});
    });
}

Neighbors morton_upsample(const MortonOrder& order, std::size_t count) {
    const OrderParts& parts = parts_of(order);
    require_int32_samples(parts.batch, count, "morton_upsample");
    const Context& context = context_of(parts.batch);
    Runtime& runtime = runtime_of(context);
    return runtime.stage("search", [&] {
        const NeighborBuffers found(context, parts.batch.points().size(), 3);
        const Tuning& tuning = runtime.tuning();
        const std::size_t run = tuning.search_group == 1 ? bucket_points : 1;
        runtime.launch(
            runtime.kernel({"spatial/batch/samples.cl"}, "curve_upsample", tuning.search_group),
            parts.plain.slots / run,
            parts.plain.arguments({parts.plain.slots, run, count, found.indices, found.distances}));
        return found.neighbors;
    });
}

}  // namespace pointcl
