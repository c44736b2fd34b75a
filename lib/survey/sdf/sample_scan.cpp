#include <fmt/format.h>

#include "core/boxes.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/summary.hpp"
#include "survey/sdf/results.hpp"
#include "survey/sdf/samples.hpp"
#include "survey/sdf/scan.hpp"

namespace pointcl::survey {
namespace {

/// A scan and a design in different coordinate systems still give distances, all of them useless. Boxes
/// cannot tell, since one stray point at zero stretches a scan's.
class NearnessCheck {
public:
    explicit NearnessCheck(const Box& meshes)
        : meshes_(meshes), near_(padded(meshes, 2 * side(meshes, longest_axis(meshes)))) {}

    void add(const PointView& lengths) {
        for (std::size_t row = 0; row < lengths.size(); ++row) near_points_ += holds(near_, lengths[row]);
    }

    void warn(Run& run, const Input& input) const {
        if (near_points_ > 0 || input.extent.valid_points == 0) return;
        const Vector3& scale = run.units.scale;
        const auto text = [](const Box& box) {
            return fmt::format("from {:.8g} to {:.8g}", fmt::join(box.min, " "), fmt::join(box.max, " "));
        };
        run.monitor.warn()(fmt::format(
            "{}: the points lie nowhere near the meshes; are both in the same coordinates and unit? The "
            "points reach {}, and the meshes {}",
            input.path.string(), text(input.extent.box),
            text(scaled(meshes_, {1 / scale[0], 1 / scale[1], 1 / scale[2]}))));
    }

private:
    Box meshes_;
    Box near_;
    std::uint64_t near_points_ = 0;
};

}  // namespace

SdfReport sample_scan(Run& run, const SdfJobOptions& options, const ArrayPaths& arrays) {
    MeshFiles files(run, options);
    constexpr std::size_t least_batch_bytes = 2 << 20, sorting_bytes = 64;
    run.memory.require_whole("measuring against these meshes",
                             static_cast<double>(files.bytes() + least_batch_bytes));
    Scan scan(run, run.memory.whole_bytes() - files.bytes(),
              sorting_bytes + peak_result_bytes(run.operation));
    Input& input = scan.input();
    PlacedMeshes meshes = std::move(files).place();
    const auto measure = [&](const PointView& points) {
        return downloaded(
            run, pointcl::signed_distance(meshes.scene, points.scaled(run.units.scale), options.sdf));
    };

    const std::vector<Path> pictures = picture_paths(run.job);
    std::optional<Picture> picture;
    if (!pictures.empty())
        picture.emplace(scan.sample(), measure(scan.sample()).back().as<float>(), picture_options(run));
    ArrayFiles array_files(run, arrays, {input.points});
    Outputs point_files(run, std::vector{&input});
    Summary summary;
    NearnessCheck nearness(meshes.box);
    run.monitor.expect(input.points, "distances");
    scan.for_each([&](Cloud& batch) {
        Columns columns = measure(batch.points());
        nearness.add(batch.points().scaled(run.units.scale));
        summary.add(columns.back());
        if (picture)
            run.monitor.timed("picture", [&] { picture->add(batch.points(), columns.back().as<float>()); });
        array_files.add(columns);
        if (run.needs_fields()) write_batch(run, batch, point_fields(std::move(columns)), {&point_files});
        run.monitor.advance(batch.size());
    });
    nearness.warn(run, input);
    summary.fill(run);
    run.count(input);

    for (const Path& path : pictures) {
        run.monitor.timed("picture", [&] { picture.value().write(path); });
        run.report.outputs.push_back(path);
    }
    point_files.commit();
    array_files.commit();
    return {.meshes = std::move(meshes.reports)};
}

}  // namespace pointcl::survey
