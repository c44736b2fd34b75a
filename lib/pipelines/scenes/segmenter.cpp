#include "pipelines/scenes/segmenter.hpp"

#include <cstring>

#include "core/fail.hpp"
#include "pipelines/scenes/vegetation.hpp"

namespace pointcl::survey {
namespace {

std::size_t first_guess_of_voxels(const Run& run) {
    // A larger tile saves little margin. No network worth running takes less for a voxel.
    constexpr std::size_t most = 1'500'000, least_bytes = 400;
    const std::size_t budget = run.memory.device_bytes();
    return budget == 0 ? most : std::min(most, budget / least_bytes);
}

/// What the network found in each voxel of a tile.
class Findings {
public:
    Findings(const ScenePlan& plan, const VoxelGrid& grid, const SceneSites& sites,
             std::vector<float> outputs)
        : plan_(plan), grid_(grid), outputs_(std::move(outputs)), verdicts_(grid.size()) {
        std::vector<std::uint32_t> ground;
        for (std::uint32_t site = 0; site < verdicts_.size(); ++site) {
            const std::span<float> row = row_of(site);
            plan.present(row);
            const auto logits = row.subspan(plan.values.size());
            const auto best = std::ranges::max_element(logits);
            float sum = 0;
            for (const float logit : logits) sum += std::exp(logit - *best);
            const auto label = static_cast<std::uint32_t>(best - logits.begin());
            verdicts_[sites.voxels[site]] = {site, label, 1 / sum};
            if (plan.graded && label == plan.graded->ground) ground.push_back(sites.voxels[site]);
        }
        if (plan.graded) grades_.emplace(grid, std::move(ground), plan.frame.voxel_size);
    }

    Columns of(std::span<const Record> points) {
        Columns columns = missing_rows(plan_.columns, points.size());
        const std::size_t values = plan_.values.size();
        for (std::size_t row = 0; row < points.size(); ++row) {
            const auto set = [&](std::size_t column, auto value) {
                std::memcpy(&columns[column].bytes[row * sizeof(value)], &value, sizeof(value));
            };
            const Vector3 position = plan_.position_of(points[row].xyz);
            const std::uint32_t voxel = grid_.cells().find(cell_at(position));
            const auto [site, label, confidence] = verdicts_[voxel];
            for (std::size_t i = 0; i < values; ++i) set(i, row_of(site)[i]);
            set(values, confidence);
            const bool is_graded = grades_ && label == plan_.graded->vegetation;
            set(values + 1, is_graded ? grades_->code_of(voxel, position[2]) : plan_.codes[label].front());
        }
        return columns;
    }

private:
    struct Verdict {
        std::uint32_t site;
        std::uint32_t label;
        float confidence;
    };

    std::span<float> row_of(std::size_t site) {
        const std::size_t width = plan_.values.size() + plan_.codes.size();
        return std::span(outputs_).subspan(site * width, width);
    }

    const ScenePlan& plan_;
    const VoxelGrid& grid_;
    std::vector<float> outputs_;
    std::vector<Verdict> verdicts_;
    std::optional<VegetationGrades> grades_;
};

}  // namespace

Segmenter::Segmenter(Run& run, const Context& context, const Model& model, const NetworkOptions& options,
                     const ScenePlan& plan, std::size_t tiles_at_once)
    : run_(run),
      context_(context),
      network_(context, model, options),
      plan_(plan),
      host_bytes_(run.memory.tile_bytes(tiles_at_once)),
      most_voxels_(first_guess_of_voxels(run)) {}

std::size_t Segmenter::label(const Scene& scene, const Box& cell) {
    Box box = no_box;
    run_.monitor.timed("tile", [&] {
        scene.targets(cell, [&](const Records& records) {
            grow(box, box_around(records.points, &Record::xyz));
            return true;
        });
    });
    if (is_empty(box)) return 0;

    const std::size_t axis = longest_axis(box);
    const double length = side(box, axis);
    // Below this a tile is nearly all margin, so that cutting it only costs time.
    const bool is_least = length <= plan_.margin;
    const bool is_narrow = length + 2 * plan_.margin < VoxelGrid::most_across * plan_.frame.voxel_size;
    if (is_narrow && try_tile(scene, box, is_least)) return 1;
    if (is_least) {
        fail(ErrorCode::out_of_memory,
             "infer: the model needs {:.3g} m around each tile, and so much of this scan does not fit in "
             "memory; {}",
             plan_.margin, run_.job.memory_limit > 0 ? "raise the memory limit" : "is its unit right?");
    }
    const double middle = std::min(box.min[axis] + length / 2, std::nextafter(box.max[axis], -infinity));
    std::size_t tiles = 0;
    for (const Box& half : cut(box, axis, middle)) tiles += label(scene, half);
    return tiles;
}

bool Segmenter::try_tile(const Scene& scene, const Box& box, bool is_least) {
    VoxelGrid grid(plan_.features);
    const std::size_t most = is_least ? INT32_MAX : most_voxels_.load();
    if (!run_.monitor.timed("voxels", [&] { return load(scene, box, most, grid); })) return false;
    SceneSites sites = run_.monitor.timed("voxels", [&] { return grid.sites(plan_.frame); });
    std::optional<std::vector<float>> outputs = outputs_for(sites);
    if (!outputs) return false;

    sites = {.voxels = std::move(sites.voxels)};
    run_.monitor.timed("tile", [&] {
        Findings findings(plan_, grid, sites, std::move(*outputs));
        scene.targets(box, [&](const Records& records) {
            scene.put(records.points, findings.of(records.points));
            return true;
        });
    });
    return true;
}

/// Returns false as soon as the tile is too large.
bool Segmenter::load(const Scene& scene, const Box& box, std::size_t most_voxels, VoxelGrid& grid) const {
    const Box zone = padded(box, plan_.margin);
    const std::size_t attributes = plan_.features.attributes();
    const std::size_t output_bytes = (plan_.values.size() + plan_.codes.size()) * sizeof(float);
    const auto voxels_outside = [&](const Vector3& point) {
        double gap = 0;
        for (const std::size_t axis : {plan_.axes.from[0], plan_.axes.from[1]})
            gap = std::max({gap, zone.min[axis] - point[axis], point[axis] - zone.max[axis]});
        return gap / plan_.frame.voxel_size - 1;
    };
    bool fits = true;
    scene.all(plan_.reach_of(box), [&](const Records& records) {
        for (std::size_t row = 0; row < records.points.size(); ++row) {
            const Record& point = records.points[row];
            if (holds(zone, point.xyz)) {
                grid.add(plan_.position_of(point.xyz), point.id,
                         std::span(records.attributes).subspan(row * attributes, attributes));
            } else {
                grid.add_around(plan_.position_of(point.xyz), voxels_outside(point.xyz));
            }
        }
        run_.monitor.advance();
        return fits = grid.size() <= most_voxels && grid.bytes() + grid.size() * output_bytes <= host_bytes_;
    });
    return fits;
}

/// Nothing, if the device is too small.
std::optional<std::vector<float>> Segmenter::outputs_for(const SceneSites& sites) {
    const std::size_t count = sites.voxels.size();
    const std::scoped_lock lock(device_);
    try {
        const Sites uploaded(Array::upload(context_, sites.coordinates, {count, 3}));
        const Array features = Array::upload(context_, sites.features, {count, plan_.features.channels()});
        return pointcl::infer(network_, uploaded, features).download<float>();
    } catch (const Error& error) {
        if (error.code() != ErrorCode::out_of_memory) throw;
    }
    most_voxels_ = std::min(most_voxels_.load(), count / 4 * 3);
    return {};
}

}  // namespace pointcl::survey
