#include "reference/checkpoints.hpp"

#include <cmath>
#include <random>

#include <fmt/format.h>

namespace reference {
namespace {

using Family = NetworkDesign::Family;
using Task = NetworkDesign::Task;

class Seeder {
public:
    explicit Seeder(unsigned seed) : random_(seed) {}

    /// `axes` is 2 for a linear layer, 3 for a 1-D convolution and 4 for a 2-D one.
    void linear(const std::string& name, std::size_t inputs, std::size_t outputs, std::size_t axes,
                bool bias) {
        Widths shape{outputs, inputs};
        shape.resize(axes, 1);
        const auto reach = static_cast<float>(std::sqrt(6.0 / static_cast<double>(inputs)));
        tensors[name + ".weight"] = {shape, draw(inputs * outputs, -reach, reach)};
        if (bias) tensors[name + ".bias"] = {{outputs}, draw(outputs, -0.2F, 0.2F)};
    }

    void norm(const std::vector<std::string>& names, std::size_t width) {
        std::vector<float> scales = draw(width, 0.5F, 1.5F);
        for (std::size_t i = 1; i < width; i += 5) scales[i] = -scales[i];
        const std::map<std::string, std::vector<float>> parts{{".weight", scales},
                                                              {".bias", draw(width, -0.1F, 0.3F)},
                                                              {".running_mean", draw(width, -0.2F, 0.2F)},
                                                              {".running_var", draw(width, 0.5F, 1.5F)}};
        for (const std::string& name : names)
            for (const auto& [part, values] : parts) tensors[name + part] = {{width}, values};
    }

    Tensors tensors;

private:
    std::vector<float> draw(std::size_t count, float least, float most) {
        std::uniform_real_distribution<float> even(least, most);
        std::vector<float> values(count);
        for (float& value : values) value = even(random_);
        return values;
    }

    std::mt19937 random_;
};

void seed_pointnet2(Seeder& seeder, const NetworkDesign& design) {
    const auto mlp = [&](const std::string& convs, const std::string& norms, std::size_t width,
                         const Widths& widths, std::size_t axes) {
        for (std::size_t j = 0; j < widths.size(); width = widths[j++]) {
            seeder.linear(fmt::format("{}.{}", convs, j), width, widths[j], axes, true);
            seeder.norm({fmt::format("{}.{}", norms, j)}, widths[j]);
        }
        return width;
    };
    const auto plain = [&](const std::string& module, std::size_t width, const Widths& widths,
                           std::size_t axes) {
        return mlp(module + ".mlp_convs", module + ".mlp_bns", width, widths, axes);
    };

    Widths features{design.task == Task::classes ? design.channels - 3 : design.channels};
    for (const NetworkDesign::Level& level : design.levels) {
        const std::string module = fmt::format("sa{}", features.size());
        const std::size_t inputs = features.back() + 3;
        std::size_t outputs = 0;
        for (std::size_t s = 0; s < level.scales.size(); ++s) {
            outputs += level.scales.size() == 1 ? plain(module, inputs, level.scales[s].widths, 4)
                                                : mlp(fmt::format("{}.conv_blocks.{}", module, s),
                                                      fmt::format("{}.bn_blocks.{}", module, s), inputs,
                                                      level.scales[s].widths, 4);
        }
        features.push_back(outputs);
    }
    if (!design.global.empty())
        features.push_back(
            plain(fmt::format("sa{}", features.size()), features.back() + 3, design.global, 4));

    std::size_t width = features.back();
    features[0] = design.task == Task::parts ? design.categories + 3 + design.channels : 0;
    for (std::size_t n = design.propagation.size(); n > 0; --n)
        width = plain(fmt::format("fp{}", n), features[n - 1] + width, design.propagation[n - 1], 3);
    for (std::size_t j = 0; j < design.head.size(); width = design.head[j++]) {
        const bool is_classifier = design.task == Task::classes;
        seeder.linear(fmt::format("{}{}", is_classifier ? "fc" : "conv", j + 1), width, design.head[j],
                      is_classifier ? 2 : 3, true);
        if (j + 1 < design.head.size()) seeder.norm({fmt::format("bn{}", j + 1)}, design.head[j]);
    }
}

void seed_transform(Seeder& seeder, const Widths& widths) {
    const std::string scope = "module.transform_net.";
    seeder.linear(scope + "conv1.0", 6, widths[0], 4, false);
    seeder.norm({scope + "conv1.1", scope + "bn1"}, widths[0]);
    seeder.linear(scope + "conv2.0", widths[0], widths[1], 4, false);
    seeder.norm({scope + "conv2.1", scope + "bn2"}, widths[1]);
    seeder.linear(scope + "conv3.0", widths[1], widths[2], 3, false);
    seeder.norm({scope + "conv3.1"}, widths[2]);
    seeder.linear(scope + "linear1", widths[2], widths[3], 2, false);
    seeder.norm({scope + "bn3"}, widths[3]);
    seeder.linear(scope + "linear2", widths[3], widths[4], 2, false);
    seeder.norm({scope + "bn4"}, widths[4]);
    seeder.linear(scope + "transform", widths[4], 9, 2, true);
}

void seed_dgcnn(Seeder& seeder, const NetworkDesign& design) {
    if (!design.transform.empty()) seed_transform(seeder, design.transform);
    std::size_t number = 0;
    const auto block = [&](std::size_t inputs, std::size_t outputs, std::size_t axes) {
        const std::string module = fmt::format("module.conv{}", ++number);
        seeder.linear(module + ".0", inputs, outputs, axes, false);
        seeder.norm({module + ".1", fmt::format("module.bn{}", number)}, outputs);
        return outputs;
    };

    std::size_t width = design.channels;
    std::size_t joined = 0;
    for (const Widths& stage : design.stages) {
        width *= 2;
        for (const std::size_t outputs : stage) width = block(width, outputs, 4);
        joined += width;
    }
    width = block(joined, design.global[0], 3);

    if (design.task == Task::classes) {
        width *= 2;
        for (std::size_t j = 0; j < design.head.size(); width = design.head[j++]) {
            seeder.linear(fmt::format("module.linear{}", j + 1), width, design.head[j], 2, j > 0);
            if (j + 1 < design.head.size())
                seeder.norm({fmt::format("module.bn{}", ++number)}, design.head[j]);
        }
        return;
    }
    width += joined;
    if (design.task == Task::parts) width += block(design.categories, design.category_width, 3);
    for (std::size_t j = 0; j + 1 < design.head.size(); ++j) width = block(width, design.head[j], 3);
    seeder.linear(fmt::format("module.conv{}", number + 1), width, design.head.back(), 3, false);
}

}  // namespace

const std::map<std::string, NetworkDesign>& upstream_designs() {
    static const std::map<std::string, NetworkDesign> designs{
        {"pointnet2_cls_ssg",
         {.levels = {{512, {{0.2, 32, {64, 64, 128}}}}, {128, {{0.4, 64, {128, 128, 256}}}}},
          .global = {256, 512, 1024},
          .head = {512, 256, 40}}},
        {"pointnet2_cls_msg",
         {.levels = {{512, {{0.1, 16, {32, 32, 64}}, {0.2, 32, {64, 64, 128}}, {0.4, 128, {64, 96, 128}}}},
                     {128,
                      {{0.2, 32, {64, 64, 128}}, {0.4, 64, {128, 128, 256}}, {0.8, 128, {128, 128, 256}}}}},
          .global = {256, 512, 1024},
          .head = {512, 256, 40}}},
        {"pointnet2_part_msg",
         {.task = Task::parts,
          .categories = 16,
          .levels = {{512, {{0.1, 32, {32, 32, 64}}, {0.2, 64, {64, 64, 128}}, {0.4, 128, {64, 96, 128}}}},
                     {128, {{0.4, 64, {128, 128, 256}}, {0.8, 128, {128, 196, 256}}}}},
          .propagation = {{128, 128}, {256, 128}, {256, 256}},
          .global = {256, 512, 1024},
          .head = {128, 50}}},
        {"pointnet2_sem",
         {.task = Task::scene,
          .channels = 9,
          .levels = {{1024, {{0.1, 32, {32, 32, 64}}}},
                     {256, {{0.2, 32, {64, 64, 128}}}},
                     {64, {{0.4, 32, {128, 128, 256}}}},
                     {16, {{0.8, 32, {256, 256, 512}}}}},
          .propagation = {{128, 128, 128}, {256, 128}, {256, 256}, {256, 256}},
          .head = {128, 13}}},
        {"dgcnn_cls",
         {.family = Family::dgcnn,
          .k = 20,
          .stages = {{64}, {64}, {128}, {256}},
          .global = {1024},
          .head = {512, 256, 40}}},
        {"dgcnn_part",
         {.family = Family::dgcnn,
          .task = Task::parts,
          .categories = 16,
          .k = 40,
          .transform = {64, 128, 1024, 512, 256},
          .stages = {{64, 64}, {64, 64}, {64}},
          .category_width = 64,
          .global = {1024},
          .head = {256, 256, 128, 50}}},
        {"dgcnn_sem",
         {.family = Family::dgcnn,
          .task = Task::scene,
          .channels = 9,
          .k = 20,
          .graph_channel = 6,
          .stages = {{64, 64}, {64, 64}, {64}},
          .global = {1024},
          .head = {512, 256, 13}}},
    };
    return designs;
}

Tensors seeded_tensors(const NetworkDesign& design, unsigned seed) {
    Seeder seeder(seed);
    (design.family == Family::dgcnn ? seed_dgcnn : seed_pointnet2)(seeder, design);
    return std::move(seeder.tensors);
}

std::string metadata_of(const NetworkDesign& design) {
    if (design.family == Family::dgcnn)
        return fmt::format(R"({{"version": 1, "k": {}, "graph_channel": {}}})", design.k,
                           design.graph_channel);
    std::vector<std::string> levels;
    for (const NetworkDesign::Level& level : design.levels) {
        std::vector<double> radii;
        Widths ks;
        for (const NetworkDesign::Scale& scale : level.scales) {
            radii.push_back(scale.radius);
            ks.push_back(scale.k);
        }
        levels.push_back(fmt::format(R"({{"centres": {}, "radius": [{}], "k": [{}]}})", level.centres,
                                     fmt::join(radii, ", "), fmt::join(ks, ", ")));
    }
    return fmt::format(R"({{"version": 1, "levels": [{}]}})", fmt::join(levels, ", "));
}

std::string to_safetensors(const Tensors& tensors, std::string_view metadata) {
    std::string escaped;
    for (const char c : metadata) {
        if (c == '"' || c == '\\') escaped += '\\';
        escaped += c;
    }
    std::string header = R"({"__metadata__":{"format":"pt")";
    header += metadata.empty() ? "}" : fmt::format(R"(,"pointcl":"{}"}})", escaped);
    std::string data;
    for (const auto& [name, tensor] : tensors) {
        const std::size_t begin = data.size();
        data.append(reinterpret_cast<const char*>(tensor.values.data()),
                    tensor.values.size() * sizeof(float));
        header += fmt::format(R"(,"{}":{{"dtype":"F32","shape":[{}],"data_offsets":[{},{}]}})", name,
                              fmt::join(tensor.shape, ","), begin, data.size());
    }
    return with_header(header + "}", data);
}

std::string with_header(std::string_view header, std::string_view data) {
    std::string bytes;
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(header.size() >> shift);
    return bytes.append(header).append(data);
}

}  // namespace reference
