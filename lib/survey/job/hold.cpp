#include "survey/job/hold.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

/// A stated count is believed only as far as the file's size can back it. Room that stays unused costs
/// addresses, not memory.
std::size_t room_for(const Input& input, const Batches& batches) {
    if (input.kept) return input.points;
    std::error_code error;
    const std::uintmax_t bytes = file_size(input.path, error);
    constexpr std::size_t shortest_line = 6;
    return error ? 0 : std::min<std::uint64_t>(batches.size().value_or(bytes / shortest_line), 4 * bytes);
}

void reserve(Cloud& cloud, std::size_t rows) {
    cloud.xyz.reserve(3 * (rows + 1));
    for (Field& field : cloud.fields) field.bytes.reserve((rows + 1) * width_of(field));
}

/// What an input would cost. It is read through only if it states no count.
double cost_of(Run& run, const Input& input, bool with_fields, const PointCost& cost) {
    Batches batches(input, run.read_options(with_fields));
    Cloud first;
    std::uint64_t points = batches.add_to(first, 1);
    if (batches.size()) {
        points = *batches.size();
    } else {
        batches.for_each(run.memory.batch_bytes() / point_bytes(first) / 2 + 1,
                         [&](const Cloud& batch) { points += batch.size(); });
    }
    if (points > INT32_MAX) {
        fail(ErrorCode::unsupported, "{}: {} takes fewer than 2^31 points, not {}", input.path.string(),
             run.operation.description, points);
    }
    return static_cast<double>(points) * static_cast<double>(cost(first));
}

}  // namespace

std::optional<Cloud> try_to_hold(Run& run, Input& input, bool with_fields, const PointCost& cost,
                                 std::size_t room) {
    return run.monitor.timed("read", [&]() -> std::optional<Cloud> {
        Cloud cloud;
        Batches batches(input, run.read_options(with_fields));
        batches.add_to(cloud, 1);
        const std::size_t most = std::min<std::size_t>(room / cost(cloud), INT32_MAX);
        if (batches.size().value_or(cloud.size()) > most) return {};
        reserve(cloud, std::min(most, room_for(input, batches)));
        constexpr std::size_t between_reports = 1 << 18;
        while (batches.add_to(cloud, std::min(between_reports, most + 1 - cloud.size())) > 0) {
            if (cloud.size() > most) return {};
        }
        input.layout = cloud.select({});
        input.points = cloud.size();
        input.is_empty = cloud.size() == 0;
        input.extent = {};
        input.extent.add(cloud.points());
        return cloud;
    });
}

std::vector<Cloud> hold_inputs(Run& run, bool with_fields, const PointCost& cost) {
    keep_streams(run, with_fields);
    std::size_t room = run.memory.whole_bytes();
    std::vector<Cloud> clouds;
    for (Input& input : run.inputs) {
        std::optional<Cloud> cloud = try_to_hold(run, input, with_fields, cost, room);
        if (!cloud) break;
        room -= cloud->size() * cost(*cloud);
        clouds.push_back(std::move(*cloud));
    }
    if (clouds.size() == run.inputs.size()) return clouds;

    const Input& too_large = run.inputs[clouds.size()];
    clouds.clear();
    double bytes = 0;
    for (const Input& input : run.inputs) bytes += cost_of(run, input, with_fields, cost);
    run.memory.require_whole(fmt::format("{}: {} cannot work in tiles, and so", too_large.path.string(),
                                         run.operation.description),
                             bytes);
    too_large.fail_as_changed();
}

Report run_untiled(const Job& job, Operation operation, const std::function<void(Run&)>& work) {
    if (job.tile_points > 0 || job.devices.size() > 1) {
        fail(ErrorCode::invalid_argument, "{} cannot work in tiles, or on several devices",
             operation.description);
    }
    operation.needs_index = false;
    Run run(job, operation);
    run.monitor.supervise([&] { work(run); });
    return run.finish();
}

}  // namespace pointcl::survey
