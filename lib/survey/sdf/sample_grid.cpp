#include <numeric>

#include <fmt/format.h>

#include "core/boxes.hpp"
#include "survey/job/outputs.hpp"
#include "survey/job/summary.hpp"
#include "survey/picture/slice.hpp"
#include "survey/sdf/results.hpp"
#include "survey/sdf/samples.hpp"

namespace pointcl::survey {
namespace {

Grid in_lengths(const Grid& grid, const io::Units& units) {
    return {scaled(grid.bounds, units.scale), grid.shape};
}

/// Some samples in C order, as points.
Cloud points_of(const Grid& grid, std::size_t first, std::size_t rows) {
    const auto [nx, ny, nz] = grid.shape;
    const Vector3 steps = steps_of(grid);
    Cloud cloud;
    cloud.xyz.reserve(3 * rows);
    for (std::size_t row = first; row < first + rows; ++row) {
        const GridShape place{row / nz / ny, row / nz % ny, row % nz};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double along = grid.bounds.min[axis] + static_cast<double>(place[axis]) * steps[axis];
            cloud.xyz.push_back(std::min(along, grid.bounds.max[axis]));
        }
    }
    return cloud;
}

void write_points(Run& run, const Grid& grid, const Columns& columns, Outputs& outputs) {
    const std::size_t samples = columns.back().size();
    const std::size_t batch_rows =
        run.memory.batch_bytes() / (sizeof(Vector3) + peak_result_bytes(run.operation));
    run.monitor.expect(samples, "write");
    for (std::size_t first = 0; first < samples; first += batch_rows) {
        const std::size_t rows = std::min(batch_rows, samples - first);
        Cloud batch = points_of(grid, first, rows);
        write_batch(run, batch, point_fields(rows_of(columns, first, rows)), {&outputs});
        run.monitor.advance(rows);
    }
}

/// Measures again, at the centre of each pixel.
void draw_slices(Run& run, const pointcl::Scene& scene, const Grid& grid, const SdfJobOptions& options) {
    const auto [axis, asked] = slice_of(grid.shape, options);
    const PictureOptions picture = picture_options(run);
    const Frame frame = slice_frame(grid.bounds, axis, picture);
    const double position = asked.value_or(std::midpoint(grid.bounds.min[axis], grid.bounds.max[axis]));
    Grid pixels{{{position, position, position}, {position, position, position}}, {1, 1, 1}};
    const std::array<std::size_t, 2> axes = frame.view.axes();
    for (std::size_t i = 0; i < 2; ++i) {
        const double pixel = 1 / frame.pixels_per_unit[i];
        pixels.shape[axes[i]] = frame.pixels[i];
        pixels.bounds.min[axes[i]] = frame.min[i] + pixel / 2;
        pixels.bounds.max[axes[i]] = pixels.bounds.min[axes[i]] + (frame.pixels[i] - 1) * pixel;
    }
    const SdfOptions& all = options.sdf;
    const std::vector<float> distances =
        pointcl::signed_distance(scene, in_lengths(pixels, run.units),
                                 {all.method, all.sign, all.band, all.warm_start})
            .distances()
            .download<float>();
    // A middle that misses zero by rounding would show its noise.
    const bool is_zero = std::abs(position) < 1e-9 * side(grid.bounds, axes[0]);
    const std::string caption = fmt::format("Slice at {} = {:.10g}  ·  {} across, {} up", "xyz"[axis],
                                            is_zero ? 0 : position, "xyz"[axes[0]], "xyz"[axes[1]]);
    for (const Path& path : picture_paths(run.job)) {
        run.monitor.timed("picture", [&] { write_slice(path, frame, distances, picture, caption); });
        run.report.outputs.push_back(path);
    }
}

}  // namespace

SdfReport sample_grid(Run& run, const GridShape& shape, const SdfJobOptions& options,
                      const ArrayPaths& arrays) {
    MeshFiles files(run, options);
    auto bytes = static_cast<double>(peak_result_bytes(run.operation));
    for (const std::size_t count : shape) bytes *= static_cast<double>(count);
    run.memory.require_whole(fmt::format("a grid of {} samples", fmt::join(shape, " x ")),
                             bytes + static_cast<double>(files.bytes()));
    run.agree_on_units();
    PlacedMeshes meshes = std::move(files).place();
    const Grid grid = plan_grid(shape, options.bounds, meshes.box, run.units.scale);
    const Columns columns =
        downloaded(run, pointcl::signed_distance(meshes.scene, in_lengths(grid, run.units), options.sdf));
    run.report.points = run.report.valid_points = columns.back().size();

    Summary summary;
    Task summing(run.monitor, [&] { summary.add(columns.back()); });
    ArrayFiles array_files(run, arrays, {shape.begin(), shape.end()});
    array_files.add(columns);
    array_files.add_image(grid, columns);
    Outputs point_files(run, run.report.points, grid.bounds);
    if (run.needs_fields()) write_points(run, grid, columns, point_files);
    summing.wait();
    summary.fill(run);
    if (!picture_paths(run.job).empty()) draw_slices(run, meshes.scene, grid, options);
    run.monitor.expect(0, "write");
    point_files.commit();
    array_files.commit();
    return {
        .meshes = std::move(meshes.reports), .grid = grid, .spacing = steps_of(in_lengths(grid, run.units))};
}

}  // namespace pointcl::survey
