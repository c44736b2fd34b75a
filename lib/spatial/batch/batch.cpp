#include "spatial/batch/batch.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"

namespace pointcl {

Offsets checked_offsets(Offsets offsets, std::size_t rows, std::string_view operation) {
    const auto size = static_cast<std::int64_t>(rows);
    if (offsets.empty()) return {0, size};
    if (offsets.front() != 0 || offsets.back() != size) {
        fail(ErrorCode::invalid_argument,
             "{}: the offsets must run from 0 to {}, the number of points, not from {} to {}", operation,
             size, offsets.front(), offsets.back());
    }
    if (const auto fall = std::ranges::is_sorted_until(offsets); fall != offsets.end()) {
        fail(ErrorCode::invalid_argument, "{}: the offsets must ascend, but {} follows {}", operation, *fall,
             *std::prev(fall));
    }
    return offsets;
}

Batch::Batch(Points points, Offsets offsets)
    : points_(std::move(points)), offsets_(checked_offsets(std::move(offsets), points_.size(), "Batch")) {}

Batch select(const Batch& batch, const Array& rows) {
    require_rows_of(batch, rows, "select");
    const Context& context = context_of(batch);
    Runtime& runtime = runtime_of(context);
    const Buffer selected = runtime.stage("sampling", [&] {
        const Buffer points = runtime.scratch(rows.size() * 3 * sizeof(float));
        runtime.launch(runtime.kernel({"spatial/batch/select.cl"}, "select_points"), rows.size(),
                       {device_buffer(batch.points().xyz()), batch.points().size(), device_buffer(rows),
                        rows.size(), points});
        return points;
    });
    Offsets offsets;
    for (std::size_t cloud = 0; cloud <= batch.clouds(); ++cloud)
        offsets.push_back(static_cast<std::int64_t>(cloud * rows.shape()[1]));
    return {
        Points(make_array({context, DataType::float32, {rows.size(), 3}, selected}), batch.points().origin()),
        std::move(offsets)};
}

std::size_t largest_cloud(const Batch& batch) {
    const Offsets& offsets = batch.offsets();
    std::int64_t largest = 0;
    for (std::size_t i = 0; i < batch.clouds(); ++i) largest = std::max(largest, offsets[i + 1] - offsets[i]);
    return largest;
}

DeviceOffsets device_offsets(const Batch& batch) {
    const std::size_t largest = largest_cloud(batch);
    if (largest * batch.clouds() == batch.points().size()) return {{}, largest};
    return {runtime_of(context_of(batch))
                .upload(std::vector<std::uint32_t>(batch.offsets().begin(), batch.offsets().end()))};
}

Float4 query_shift(const Batch& batch, const Batch& queries, std::string_view operation) {
    require_same_context(context_of(batch), context_of(queries), operation);
    if (batch.clouds() != queries.clouds()) {
        fail(ErrorCode::invalid_argument, "{}: a batch of {} clouds needs as many clouds of queries, not {}",
             operation, batch.clouds(), queries.clouds());
    }
    Float4 shift{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        shift[axis] = static_cast<float>(queries.points().origin()[axis] - batch.points().origin()[axis]);
    return shift;
}

void require_rows_of(const Batch& batch, const Array& rows, std::string_view operation) {
    require_same_context(context_of(batch), context_of(rows), operation);
    if (rows.type() != DataType::int32 || rows.shape().size() != 2 || rows.shape()[0] != batch.clouds()) {
        fail(ErrorCode::invalid_argument, "{}: the rows must be int32 [{}, n], not {} {}", operation,
             batch.clouds(), name_of(rows.type()), rows.shape());
    }
    require_int32_rows(rows.size(), operation);
}

void require_int32_samples(const Batch& batch, std::size_t count, std::string_view operation) {
    require_int32_rows(count, operation);
    require_int32_rows(count * batch.clouds(), operation);
}

NeighborBuffers::NeighborBuffers(const Context& context, std::size_t queries, std::size_t k)
    : indices(runtime_of(context).scratch(queries * k * sizeof(std::int32_t))),
      distances(runtime_of(context).scratch(queries * k * sizeof(float))),
      neighbors(make_array({context, DataType::int32, {queries, k}, indices}),
                make_array({context, DataType::float32, {queries, k}, distances})) {}

Pace pace_of(const Runtime& runtime, const Kernel& kernel, std::size_t distances) {
    constexpr std::size_t distances_per_unit = 1 << 26;
    const std::size_t groups =
        divide_up(distances_per_unit, std::max<std::size_t>(distances, 1) * kernel.group);
    const std::size_t step =
        std::max<std::size_t>(groups, 4) * kernel.group * runtime.device().compute_units();
    return {step, std::max(step, 65536 * std::size_t{runtime.device().compute_units()})};
}

}  // namespace pointcl
