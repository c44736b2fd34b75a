#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "nn/model/architectures.hpp"

namespace pointcl::nn {
namespace {

struct Upstream {
    Task task;
    std::vector<Metadata::Level> levels;
};

/// A checkpoint does not store these. All but the semantic segmenters end in a group-all level.
const std::vector<Upstream> upstream{
    {Task::classification, {{512, {0.2}, {32}}, {128, {0.4}, {64}}}},
    {Task::classification, {{512, {0.1, 0.2, 0.4}, {16, 32, 128}}, {128, {0.2, 0.4, 0.8}, {32, 64, 128}}}},
    {Task::part_segmentation, {{512, {0.2}, {32}}, {128, {0.4}, {64}}}},
    {Task::part_segmentation, {{512, {0.1, 0.2, 0.4}, {32, 64, 128}}, {128, {0.4, 0.8}, {64, 128}}}},
    {Task::semantic_segmentation,
     {{1024, {0.1}, {32}}, {256, {0.2}, {32}}, {64, {0.4}, {32}}, {16, {0.8}, {32}}}},
    {Task::semantic_segmentation,
     {{1024, {0.05, 0.1}, {16, 32}},
      {256, {0.1, 0.2}, {16, 32}},
      {64, {0.2, 0.4}, {16, 32}},
      {16, {0.4, 0.8}, {16, 32}}}},
};

/// The layers `convs`0, `convs`1 and so on, each with its batch norm and ReLU.
Mlp read_mlp(Checkpoint& checkpoint, const std::string& convs, const std::string& norms, std::size_t inputs) {
    const std::size_t depth = std::max({checkpoint.end_of(convs), checkpoint.end_of(norms), std::size_t{1}});
    Mlp mlp;
    for (std::size_t j = 0; j < depth; ++j) {
        mlp.push_back(checkpoint.dense({.linear = convs + std::to_string(j),
                                        .norm = norms + std::to_string(j),
                                        .inputs = j ? mlp.back().outputs : inputs,
                                        .negative_slope = 0}));
    }
    return mlp;
}

/// The scales of module `level`, from 1, without their radii and k. With 0 inputs the file decides.
PointNet2Layers::Level read_level(Checkpoint& checkpoint, std::size_t level, std::size_t inputs) {
    const std::string module = fmt::format("sa{}.", level);
    const std::size_t scales =
        std::max(checkpoint.end_of(module + "conv_blocks."), checkpoint.end_of(module + "bn_blocks."));
    PointNet2Layers::Level result;
    for (std::size_t s = 0; s < std::max<std::size_t>(scales, 1); ++s) {
        const std::string convs = module + (scales ? fmt::format("conv_blocks.{}.", s) : "mlp_convs.");
        const std::string norms = module + (scales ? fmt::format("bn_blocks.{}.", s) : "mlp_bns.");
        Mlp mlp = read_mlp(checkpoint, convs, norms, inputs);
        inputs = mlp[0].inputs;
        if (inputs < 3) checkpoint.refuse_weight(convs + "0", "at least 3 inputs");
        if (scales) {  // features|offset becomes offset|features
            const auto width = static_cast<std::ptrdiff_t>(inputs);
            for (auto row = mlp[0].weights.begin(); row != mlp[0].weights.end(); row += width)
                std::rotate(row, row + width - 3, row + width);
        }
        result.scales.push_back({.mlp = std::move(mlp)});
    }
    return result;
}

std::size_t outputs_of(const PointNet2Layers::Level& level) {
    std::size_t sum = 0;
    for (const PointNet2Layers::Scale& scale : level.scales) sum += scale.mlp.back().outputs;
    return sum;
}

/// Reads a segmenter's way back, and returns the number of categories that its last step takes.
std::size_t read_propagation(Checkpoint& checkpoint, PointNet2Layers& layers, std::size_t input_channels) {
    std::size_t coarse = outputs_of(layers.levels.back());
    std::size_t categories = 0;
    layers.propagation.resize(layers.levels.size());
    for (std::size_t i = layers.levels.size(); i-- > 0;) {
        const std::string module = fmt::format("fp{}.", i + 1);
        std::size_t skip = i ? outputs_of(layers.levels[i - 1]) : 0;
        const std::size_t stored = checkpoint.inputs_of(module + "mlp_convs.0");
        if (i == 0 && stored > coarse + 3 + input_channels) {
            skip = stored - coarse;
            categories = skip - 3 - input_channels;
        }
        layers.propagation[i] =
            read_mlp(checkpoint, module + "mlp_convs.", module + "mlp_bns.", skip + coarse);
        coarse = layers.propagation[i].back().outputs;
    }
    return categories;
}

/// `stem`1 with bn1, and so on, and then a bare layer.
Mlp read_head(Checkpoint& checkpoint, const std::string& stem, std::size_t inputs) {
    const std::size_t last =
        std::max({checkpoint.end_of(stem), checkpoint.end_of("bn") + 1, std::size_t{2}}) - 1;
    Mlp head;
    for (std::size_t n = 1; n <= last; ++n) {
        head.push_back(checkpoint.dense({.linear = stem + std::to_string(n),
                                         .norm = n < last ? fmt::format("bn{}", n) : "",
                                         .inputs = n > 1 ? head.back().outputs : inputs,
                                         .negative_slope = n < last ? 0.0F : 1.0F}));
    }
    return head;
}

const std::vector<Metadata::Level>& upstream_levels(Task task, const std::vector<std::size_t>& scales) {
    for (const Upstream& known : upstream) {
        std::vector<std::size_t> known_scales;
        known_scales.reserve(known.levels.size() + 1);
        for (const Metadata::Level& level : known.levels) known_scales.push_back(level.k.size());
        if (known.task != Task::semantic_segmentation) known_scales.push_back(1);
        if (known.task == task && known_scales == scales) return known.levels;
    }
    fail(ErrorCode::invalid_data,
         "no upstream PointNet++ for this task has {} levels with [{}] scales, so the file's metadata must "
         "give their centres, radii and k as 'levels'",
         scales.size(), fmt::join(scales, ", "));
}

/// Gives the levels their settings. A last one that gets none groups all points.
void configure_levels(PointNet2Layers& layers, Task task, const Metadata& metadata) {
    std::vector<std::size_t> scales;
    scales.reserve(layers.levels.size());
    for (const PointNet2Layers::Level& level : layers.levels) scales.push_back(level.scales.size());
    const auto& settings = metadata.levels.empty() ? upstream_levels(task, scales) : metadata.levels;

    if (settings.size() + 1 == scales.size() && scales.back() == 1) {
        layers.global = std::move(layers.levels.back().scales[0].mlp);
        layers.levels.pop_back();
    } else if (settings.size() != scales.size() || task == Task::classification) {
        fail(ErrorCode::invalid_data,
             "metadata: levels has {} entries for the modules sa1 to sa{}. Each takes one, except a last "
             "single-scale module that groups all points, as a classifier's must",
             settings.size(), scales.size());
    }
    for (std::size_t i = 0; i < settings.size(); ++i) {
        if (settings[i].k.size() != scales[i])
            fail(ErrorCode::invalid_data, "metadata: levels[{}] has {} radii, but sa{} has {} scales", i,
                 settings[i].k.size(), i + 1, scales[i]);
        layers.levels[i].centres = settings[i].centres;
        for (std::size_t s = 0; s < scales[i]; ++s) {
            layers.levels[i].scales[s].radius = settings[i].radii[s];
            layers.levels[i].scales[s].k = settings[i].k[s];
        }
    }
}

}  // namespace

Recognised read_pointnet2(Checkpoint& checkpoint, const Metadata& metadata) {
    if (metadata.k || metadata.graph_channel)
        fail(ErrorCode::invalid_data, "metadata: {} is for DGCNN; PointNet++ takes 'levels'",
             metadata.k ? "k" : "graph_channel");

    PointNet2Layers layers;
    const std::size_t end = std::max({checkpoint.end_of("sa"), checkpoint.end_of("fp"), std::size_t{2}});
    for (std::size_t level = 1; level < end; ++level)
        layers.levels.push_back(
            read_level(checkpoint, level, level > 1 ? 3 + outputs_of(layers.levels.back()) : 0));

    Recognised result{.input_channels = layers.levels[0].scales[0].mlp[0].inputs};
    if (checkpoint.end_of("fp") == 0) {
        layers.head = read_head(checkpoint, "fc", outputs_of(layers.levels.back()));
    } else {
        if (result.input_channels < 6)
            checkpoint.refuse_weight(checkpoint.has("sa1.mlp_") ? "sa1.mlp_convs.0" : "sa1.conv_blocks.0.0",
                                     "at least 6 inputs in a segmenter: the offset and the position");
        result.input_channels -= 3;
        result.categories = read_propagation(checkpoint, layers, result.input_channels);
        result.task = result.categories ? Task::part_segmentation : Task::semantic_segmentation;
        layers.head = read_head(checkpoint, "conv", layers.propagation[0].back().outputs);
    }
    configure_levels(layers, result.task, metadata);
    result.classes = layers.head.back().outputs;
    result.layers = std::move(layers);
    return result;
}

}  // namespace pointcl::nn
