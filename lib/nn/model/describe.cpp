#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>

#include "core/fail.hpp"
#include "nn/model/architectures.hpp"
#include "nn/model/in_quotes.hpp"

namespace pointcl::nn {
namespace {

constexpr std::array<std::string_view, 13> s3dis{"ceiling",  "floor", "wall",   "beam",  "column",
                                                 "window",   "door",  "table",  "chair", "sofa",
                                                 "bookcase", "board", "clutter"};

constexpr std::array<std::string_view, 40> modelnet40{
    "airplane",  "bathtub", "bed",      "bench",   "bookshelf",  "bottle", "bowl",     "car",
    "chair",     "cone",    "cup",      "curtain", "desk",       "door",   "dresser",  "flower_pot",
    "glass_box", "guitar",  "keyboard", "lamp",    "laptop",     "mantel", "monitor",  "night_stand",
    "person",    "piano",   "plant",    "radio",   "range_hood", "sink",   "sofa",     "stairs",
    "stool",     "table",   "tent",     "toilet",  "tv_stand",   "vase",   "wardrobe", "xbox"};

/// Each category and how many parts it has. The parts are numbered in this order.
constexpr std::array<std::pair<std::string_view, int>, 16> shapenet_part{{{"airplane", 4},
                                                                          {"bag", 2},
                                                                          {"cap", 2},
                                                                          {"car", 4},
                                                                          {"chair", 4},
                                                                          {"earphone", 3},
                                                                          {"guitar", 3},
                                                                          {"knife", 2},
                                                                          {"lamp", 4},
                                                                          {"laptop", 2},
                                                                          {"motorbike", 6},
                                                                          {"mug", 2},
                                                                          {"pistol", 3},
                                                                          {"rocket", 3},
                                                                          {"skateboard", 3},
                                                                          {"table", 3}}};
constexpr std::size_t shapenet_parts = 50;

// A point lies in the square of this many blocks.
constexpr int most_strides_in_block = 16;

bool is_dgcnn(const Recognised& network) {
    return std::holds_alternative<DgcnnLayers>(network.layers);
}

bool is_shapenet_part(const Recognised& network) {
    return network.categories == shapenet_part.size() && network.classes == shapenet_parts;
}

std::vector<std::string> class_names(const Recognised& network, const Metadata& metadata) {
    if (!metadata.classes.empty()) {
        if (metadata.classes.size() != network.classes)
            fail(ErrorCode::invalid_data, "metadata: classes has {} names, but the network has {} outputs",
                 metadata.classes.size(), network.classes);
        return metadata.classes;
    }
    if (network.task == Task::semantic_segmentation && network.classes == s3dis.size())
        return {s3dis.begin(), s3dis.end()};
    if (network.task == Task::classification && network.classes == modelnet40.size())
        return {modelnet40.begin(), modelnet40.end()};
    std::vector<std::string> names;
    if (is_shapenet_part(network) && metadata.categories.empty()) {
        for (const auto& [category, parts] : shapenet_part)
            for (int part = 1; part <= parts; ++part) names.push_back(fmt::format("{}_{}", category, part));
    }
    while (names.size() < network.classes) names.push_back(std::to_string(names.size()));
    return names;
}

std::vector<int> run_of(int first, std::size_t count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

std::vector<Category> default_categories(const Recognised& network) {
    constexpr std::size_t most_pairs = 1 << 24;
    if (network.categories * network.classes > most_pairs)
        fail(ErrorCode::unsupported, "{} categories of {} parts each are past the limit of {} in all",
             network.categories, network.classes, most_pairs);
    std::vector<Category> categories;
    categories.reserve(network.categories);
    for (std::size_t i = 0; i < network.categories; ++i)
        categories.push_back({std::to_string(i), run_of(0, network.classes)});
    if (!is_shapenet_part(network)) return categories;
    int first = 0;
    for (std::size_t i = 0; i < categories.size(); ++i) {
        const auto [name, parts] = shapenet_part[i];
        categories[i].name = name;
        if (!is_dgcnn(network)) categories[i].parts = run_of(first, parts);  // DGCNN lets all parts compete
        first += parts;
    }
    return categories;
}

std::vector<Category> categories(const Recognised& network, const Metadata& metadata) {
    if (metadata.categories.empty()) return default_categories(network);
    if (metadata.categories.size() != network.categories)
        fail(ErrorCode::invalid_data, "metadata: categories has {} entries, but the network takes {}",
             metadata.categories.size(), network.categories);
    std::vector<Category> result = metadata.categories;
    for (auto& [name, parts] : result) {
        std::ranges::sort(parts);
        parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
        if (parts.back() >= static_cast<int>(network.classes))
            fail(ErrorCode::invalid_data, "metadata: category {} has part {}, but the network has {} outputs",
                 in_quotes(name), parts.back(), network.classes);
    }
    return result;
}

std::vector<InputChannels> channels(const Recognised& network, const Metadata& metadata) {
    using enum InputChannels;
    if (!metadata.channels.empty()) {
        if (3 * metadata.channels.size() != network.input_channels)
            fail(ErrorCode::invalid_data,
                 "metadata: preprocessing.channels gives {} channels, but the network takes {}",
                 3 * metadata.channels.size(), network.input_channels);
        return metadata.channels;
    }
    const bool is_scene = network.task == Task::semantic_segmentation;
    if (network.input_channels == 3) return {position};
    if (network.input_channels == 6) return {position, is_scene ? colour : normal};
    if (network.input_channels == 9 && is_scene) return {position, colour, room_position};
    return {};
}

Preprocessing preprocessing(const Recognised& network, const Metadata& metadata) {
    const bool is_scene = network.task == Task::semantic_segmentation;
    const double size = metadata.block_size.value_or(is_scene ? 1 : 0);
    const double stride = metadata.block_stride.value_or(is_dgcnn(network) ? size : size / 2);
    if (size > 0 && !is_scene)
        fail(ErrorCode::invalid_data, "metadata: preprocessing.block_size is only for semantic segmenters");
    if (stride > size || stride < size / most_strides_in_block)
        fail(ErrorCode::invalid_data,
             "metadata: preprocessing.block_stride must be from 1/{} of block_size to all of it ({}), not {}",
             most_strides_in_block, size, stride);
    return {.points = metadata.points.value_or(is_scene             ? 4096
                                               : network.categories ? 2048
                                                                    : 1024),
            .channels = channels(network, metadata),
            .block_size = size,
            .block_stride = stride,
            .centre_on_points = metadata.centre_on_points.value_or(size > 0 && is_dgcnn(network))};
}

}  // namespace

ModelInfo describe(const Recognised& network, const Metadata& metadata) {
    ModelInfo info{.architecture = is_dgcnn(network) ? "dgcnn" : "pointnet2",
                   .task = network.task,
                   .input_channels = network.input_channels,
                   .layers = is_dgcnn(network) ? std::get<DgcnnLayers>(network.layers).stages.size()
                                               : std::get<PointNet2Layers>(network.layers).levels.size(),
                   .classes = class_names(network, metadata),
                   .categories = categories(network, metadata),
                   .preprocessing = preprocessing(network, metadata)};
    if (const auto* dgcnn = std::get_if<DgcnnLayers>(&network.layers)) {
        info.k = dgcnn->k;
        info.graph_channel = dgcnn->graph_channel;
        return info;
    }
    for (const PointNet2Layers::Level& level : std::get<PointNet2Layers>(network.layers).levels) {
        SamplingLevel& told = info.levels.emplace_back(SamplingLevel{level.centres});
        for (const PointNet2Layers::Scale& scale : level.scales) {
            told.radii.push_back(scale.radius);
            told.k.push_back(scale.k);
        }
    }
    return info;
}

}  // namespace pointcl::nn
