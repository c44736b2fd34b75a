#include <numbers>

#include "core/fail.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/stream.hpp"

namespace pointcl::survey {
namespace {

/// Degrees give no distances, but a picture in roughly the right proportions is still of use.
io::Units units_for_drawing(const Run& run, const Cloud& batch) {
    Extent extent;
    extent.add(batch.points());
    const auto [longitude, latitude, height] = extent.box.min;
    if (!batch.crs.geographic || !run.job.unit.empty() || std::abs(longitude) > 360 ||
        std::abs(latitude) > 90)
        return run.units;
    constexpr double metres_per_degree = 111'200;
    const double shrink = std::max(0.01, std::cos(latitude * std::numbers::pi / 180));
    return {{metres_per_degree * shrink, metres_per_degree, 1}, true};
}

}  // namespace

Report view(const Job& job) {
    if (job.outputs.empty() || page_paths(job).size() != job.outputs.size() || !job.out_dir.empty() ||
        !job.only.empty()) {
        fail(ErrorCode::invalid_argument, "view: the output must be an .html file");
    }
    const Operation operation{.needs_device = false};
    Run run(job, operation);
    run.monitor.supervise([&] {
        bool has_units = false;
        stream_inputs(run, [&](const Cloud& batch) {
            if (!has_units) run.page->notes.units = units_for_drawing(run, batch);
            has_units |= batch.size() > 0;
            add_to_page(run, batch);
        });
        write_pages(run);
    });
    return run.finish();
}

}  // namespace pointcl::survey
