// The job that picks a given number of a cloud's points.

#include <algorithm>

#include <pointcl/morton_order.hpp>

#include "core/fail.hpp"
#include "survey/job/hold.hpp"
#include "survey/job/knn.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey {
namespace {

std::vector<std::int32_t> pick(Run& run, const Cloud& cloud, std::size_t count, SampleMethod method) {
    if (cloud.size() == 0) return {};
    const auto require_enough = [&](std::size_t valid) {
        if (valid >= count) return;
        fail(ErrorCode::invalid_data, "{}: cannot pick {} samples from {} valid points",
             run.inputs.front().path.string(), count, valid);
    };
    require_enough(run.inputs.front().extent.valid_points);
    const Batch batch(Points(run.contexts().front(), cloud.points().scaled(run.units.scale)));
    const Array picked = method == SampleMethod::morton ? morton_sample(MortonOrder(batch), count)
                                                        : farthest_point_sample(batch, count);
    std::vector<std::int32_t> rows = picked.download<std::int32_t>();
    // The device also leaves out "no data" marks, which are finite.
    require_enough(count - std::ranges::count(rows, -1));
    return rows;
}

io::OutputFile open_indices(const Job& job, const Path& path) {
    require_npy(path, "indices");
    if (std::ranges::count(job.outputs, place_of(path), place_of) > 0)
        fail(ErrorCode::invalid_argument, "two results would go to {}", path.string());
    if (place_of(path) == place_of(job.inputs.front())) refuse_bare_result_in(path);
    return io::OutputFile(path);
}

}  // namespace

Report sample(const Job& job, std::size_t count, const SampleOptions& options) {
    if (job.inputs.size() != 1 || !job.out_dir.empty() || !job.only.empty())
        fail(ErrorCode::invalid_argument, "sample: the job must have one input, and no folder for outputs");
    std::optional<io::OutputFile> indices;
    if (!options.indices.empty()) indices = open_indices(job, options.indices);

    return run_untiled(job, {.effect = Effect::keep_flagged, .description = "sampling"}, [&](Run& run) {
        // A point may be copied as a sample, and is sorted on the device.
        constexpr std::size_t device_bytes = 64;
        const auto cost = [](const Cloud& cloud) { return 2 * point_bytes(cloud) + device_bytes; };
        const Cloud cloud = std::move(hold_inputs(run, run.needs_fields(), cost).front());
        const Input& input = run.inputs.front();
        run.check_coordinates(input);
        run.agree_on_units();
        const std::vector<std::int32_t> rows = pick(run, cloud, count, options.method);

        Cloud samples = cloud.select(std::vector<std::size_t>(rows.begin(), rows.end()));
        if (run.page) run.page->notes.units = run.units;
        add_to_page(run, samples);
        Outputs outputs(run, rows.size(), input.extent.box);
        outputs.add_points(samples);
        if (indices) {
            io::write_npy_header(*indices, DataType::int32, Shape{rows.size()});
            indices->append(std::as_bytes(std::span(rows)));
        }
        outputs.commit();
        write_pages(run);
        if (indices) {
            indices->commit();
            run.report.outputs.push_back(options.indices);
        }
        run.count(input);
        run.report.kept = rows.size();
    });
}

}  // namespace pointcl::survey
