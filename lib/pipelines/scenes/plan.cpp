#include "pipelines/scenes/plan.hpp"

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "pipelines/infer/common.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/scenes/vegetation.hpp"

namespace pointcl::survey {
namespace {

constexpr std::string_view logarithm = "log_";

Features features_of(const ModelInfo& model) {
    const SparseInput& input = *model.sparse;
    if (input.source != SparseSource::scene || !(input.voxel_size > 0) || input.features.empty()) {
        fail(ErrorCode::invalid_data,
             "infer: the model does not say how a scan becomes its input; give it a voxel size and features, "
             "or feed it a raw array");
    }
    if (input.grid.dimensions != 3 || input.grid.lattice != Lattice::cubic || !input.grid.size.empty()) {
        fail(ErrorCode::unsupported,
             "infer: a segmenter of scans needs a cubic grid of three dimensions without a size; this one "
             "takes raw arrays only");
    }
    try {
        Features features(input.features);
        if (features.channels() == model.input_channels) return features;
        fail(ErrorCode::invalid_data, "its features have {} channels, and its first layer takes {}",
             features.channels(), model.input_channels);
    } catch (const Error& error) {
        fail(ErrorCode::invalid_data, "infer: the model cannot be used: {}", error.what());
    }
}

std::optional<ScenePlan::Graded> graded_classes(const std::vector<std::vector<int>>& codes) {
    const auto ground = std::ranges::find(codes, 2, [](const std::vector<int>& own) { return own.front(); });
    const auto vegetation = std::ranges::find(codes, std::vector{3, 4, 5});
    if (ground == codes.end() || vegetation == codes.end()) return {};
    return ScenePlan::Graded{static_cast<std::size_t>(ground - codes.begin()),
                             static_cast<std::size_t>(vegetation - codes.begin())};
}

}  // namespace

ScenePlan::ScenePlan(const Model& model, const Axes& turn)
    : features(features_of(model.info())),
      axes(turn),
      values(model.info().values),
      codes(codes_of(model.info())),
      graded(graded_classes(codes)) {
    const SparseInput& input = *model.info().sparse;
    const ReceptiveField field = receptive_field(model);
    frame = {.axes = parse_axes(input.axes), .period = field.period, .voxel_size = input.voxel_size};
    // A point lies anywhere in its voxel, and one more allows for rounding.
    margin = (field.reach + 2.0) * input.voxel_size + (graded ? VegetationGrades::reach : 0);
    if (4 * margin / input.voxel_size > VoxelGrid::most_across || field.period > VoxelGrid::most_across) {
        fail(ErrorCode::unsupported, "infer: the model sees {:.0f} voxels far, which no tile can hold",
             margin / input.voxel_size);
    }

    for (const std::string& name : values) {
        columns.push_back({.name = name.starts_with(logarithm) ? name.substr(logarithm.size()) : name,
                           .description = "Predicted value"});
    }
    for (const Field& column : label_columns()) columns.push_back(column);
    const auto direction =
        std::ranges::search(values, std::array{"direction_x", "direction_y", "direction_z"});
    if (!direction.empty()) direction_ = direction.begin() - values.begin();
}

Box ScenePlan::reach_of(const Box& box) const {
    if (!features.has(Features::Kind::heights)) return padded(box, margin);
    Box reach = padded(box, margin + Terrain::reach * frame.voxel_size);
    reach.min[axes.from[2]] = -infinity;
    reach.max[axes.from[2]] = infinity;
    return reach;
}

void ScenePlan::present(std::span<float> outputs) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i].starts_with(logarithm)) outputs[i] = std::exp(outputs[i]);
    }
    if (!direction_) return;
    const auto direction = outputs.subspan(*direction_, 3);
    const std::array own{direction[0], direction[1], direction[2]};
    const float length = std::max(std::hypot(own[0], own[1], own[2]), 1e-12F);
    for (std::size_t axis = 0; axis < 3; ++axis)
        direction[axes.from[axis]] = static_cast<float>(axes.sign[axis]) * own[axis] / length;
}

}  // namespace pointcl::survey
