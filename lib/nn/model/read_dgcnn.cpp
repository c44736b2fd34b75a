#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "nn/model/architectures.hpp"

namespace pointcl::nn {
namespace {

constexpr float leak = 0.2F;

/// Reads the modules of a network, or of its transform net, in the order of their numbers.
class Modules {
public:
    Modules(Checkpoint& checkpoint, std::string scope) : checkpoint_(checkpoint), scope_(std::move(scope)) {}

    /// The linear part of the next block, or of one that follows it.
    [[nodiscard]] std::string conv(std::size_t ahead = 0) const { return name("conv", next_ + ahead) + ".0"; }

    [[nodiscard]] bool at_block() const {
        return checkpoint_.end_of(scope_ + "conv") > next_ &&
               !checkpoint_.has(name("conv", next_) + ".weight");
    }

    /// Edge blocks are the 2-D convolutions.
    [[nodiscard]] bool at_edge_block() const { return checkpoint_.weight_shape(conv()).size() == 4; }

    /// Its batch norm has two names, and a file may keep either, or some tensors under each.
    Dense block(std::size_t inputs, bool has_alias = true) {
        const DenseSpec spec{.linear = conv(),
                             .norm = name("conv", next_) + ".1",
                             .norm_alias = has_alias ? name("bn", next_) : "",
                             .inputs = inputs,
                             .needs_bias = false,
                             .negative_slope = leak};
        ++next_;
        return checkpoint_.dense(spec);
    }

    /// The block that takes (neighbour - point)|point from the input.
    Dense first_block() {
        const std::string linear = conv();
        Dense dense = block(0);
        if (dense.inputs < 6 || dense.inputs % 2 != 0)
            checkpoint_.refuse_weight(linear,
                                      "twice as many inputs as the points have channels, so 6 or more");
        return dense;
    }

    /// A segmenter's last layer.
    Dense bare_conv(std::size_t inputs) {
        return checkpoint_.dense({.linear = name("conv", next_), .inputs = inputs, .needs_bias = false});
    }

    /// linear1 to linear`count`, whose batch norms are numbered from `first_norm`.
    Mlp linears(std::size_t count, std::size_t first_norm, std::size_t inputs, bool later_need_bias) {
        Mlp mlp;
        for (std::size_t i = 0; i < count; ++i) {
            mlp.push_back(checkpoint_.dense({.linear = name("linear", i + 1),
                                             .norm = name("bn", first_norm + i),
                                             .inputs = i ? mlp.back().outputs : inputs,
                                             .needs_bias = i > 0 && later_need_bias,
                                             .negative_slope = leak}));
        }
        return mlp;
    }

    [[nodiscard]] std::size_t next() const { return next_; }

private:
    [[nodiscard]] std::string name(const char* stem, std::size_t number) const {
        return fmt::format("{}{}{}", scope_, stem, number);
    }

    Checkpoint& checkpoint_;
    std::string scope_;
    std::size_t next_ = 1;
};

DgcnnLayers::Transform read_transform(Checkpoint& checkpoint) {
    Modules modules(checkpoint, "transform_net.");
    DgcnnLayers::Transform transform;
    transform.edges.push_back(modules.block(6));
    while (modules.at_edge_block()) transform.edges.push_back(modules.block(transform.edges.back().outputs));

    // Upstream gives the name of this block's batch norm to that of linear1.
    const std::size_t first_norm = modules.next();
    transform.points.push_back(modules.block(transform.edges.back().outputs, false));

    const std::size_t end = std::max({checkpoint.end_of("transform_net.linear") + first_norm - 1,
                                      checkpoint.end_of("transform_net.bn"), first_norm + 1});
    transform.head = modules.linears(end - first_norm, first_norm, transform.points.back().outputs, false);
    transform.head.push_back(checkpoint.dense(
        {.linear = "transform_net.transform", .inputs = transform.head.back().outputs, .outputs = 9}));
    return transform;
}

/// A block that takes twice the width of the one before it starts a stage.
std::vector<Mlp> read_stages(Checkpoint& checkpoint, Modules& modules) {
    std::vector<Mlp> stages{{modules.first_block()}};
    while (modules.at_edge_block()) {
        const std::size_t width = stages.back().back().outputs;
        const std::size_t inputs = checkpoint.inputs_of(modules.conv());
        if (inputs != width && inputs != 2 * width)
            checkpoint.refuse_weight(modules.conv(),
                                     fmt::format("{} inputs, or {} where a stage starts", width, 2 * width));
        if (inputs != width) stages.emplace_back();
        stages.back().push_back(modules.block(inputs));
    }
    // It may have been an edge block, so its inputs are unknown.
    if (checkpoint.weight_shape(modules.conv()).empty()) modules.block(0);
    return stages;
}

Mlp read_classifier_head(Checkpoint& checkpoint, Modules& modules, std::size_t inputs) {
    const std::size_t first_norm = modules.next();
    const std::size_t end =
        std::max({checkpoint.end_of("linear") + first_norm - 2, checkpoint.end_of("bn"), first_norm});
    Mlp head = modules.linears(end - first_norm, first_norm, inputs, true);
    head.push_back(checkpoint.dense({.linear = fmt::format("linear{}", head.size() + 1),
                                     .inputs = head.empty() ? inputs : head.back().outputs}));
    return head;
}

/// Whether the next block is beside the head and not the start of it, which would take `joined` channels.
bool at_category_block(const Checkpoint& checkpoint, const Modules& modules, std::size_t joined) {
    const std::vector<std::size_t> shape = checkpoint.weight_shape(modules.conv());
    if (!modules.at_block() || checkpoint.inputs_of(modules.conv()) == joined) return false;
    return checkpoint.has("transform_net.") ||
           (!shape.empty() && checkpoint.inputs_of(modules.conv(1)) == joined + shape[0]);
}

}  // namespace

Recognised read_dgcnn(Checkpoint& checkpoint, const Metadata& metadata) {
    if (!metadata.levels.empty())
        fail(ErrorCode::invalid_data, "metadata: levels is for PointNet++; DGCNN takes 'k'");

    Modules modules(checkpoint, "");
    DgcnnLayers layers{.stages = read_stages(checkpoint, modules)};
    Recognised result{.input_channels = layers.stages[0][0].inputs / 2};
    if (checkpoint.has("transform_net.")) {
        if (result.input_channels != 3) checkpoint.refuse_weight("conv1.0", "6 inputs after a transform net");
        layers.transform = read_transform(checkpoint);
    }
    std::size_t width = 0;
    for (const Mlp& stage : layers.stages) width += stage.back().outputs;
    layers.global = modules.block(width);

    if (checkpoint.end_of("linear") > 0) {
        layers.head = read_classifier_head(checkpoint, modules, 2 * layers.global.outputs);
    } else {
        width += layers.global.outputs;
        if (at_category_block(checkpoint, modules, width)) {
            layers.category = modules.block(0);
            result.categories = layers.category->inputs;
            width += layers.category->outputs;
        }
        result.task = layers.category ? Task::part_segmentation : Task::semantic_segmentation;
        for (; modules.at_block(); width = layers.head.back().outputs)
            layers.head.push_back(modules.block(width));
        layers.head.push_back(modules.bare_conv(width));
    }

    const bool is_s3dis = result.task == Task::semantic_segmentation && result.input_channels == 9;
    layers.k = metadata.k.value_or(layers.category ? 40 : 20);
    layers.graph_channel = metadata.graph_channel.value_or(is_s3dis ? 6 : 0);
    if (layers.graph_channel + 3 > result.input_channels)
        fail(ErrorCode::invalid_data,
             "metadata: graph_channel is {}, which leaves fewer than 3 of the {} channels",
             layers.graph_channel, result.input_channels);
    result.classes = layers.head.back().outputs;
    result.layers = std::move(layers);
    return result;
}

}  // namespace pointcl::nn
