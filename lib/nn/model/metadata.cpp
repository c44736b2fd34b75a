#include "nn/model/metadata.hpp"

#include <limits>

#include <pointcl/features.hpp>
#include <pointcl/knn.hpp>

#include "core/fail.hpp"
#include "nn/model/checkpoint.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/value.hpp"

namespace pointcl::nn {
namespace {

constexpr double max_length = 1e6;

Metadata::Level parse_level(const Value& value) {
    value.require_keys_among({"centres", "radius", "k"});
    Metadata::Level level{.centres = value.at("centres").whole<std::size_t>(1, Preprocessing::max_points)};
    for (const Value& radius : value.at("radius").numbers())
        level.radii.push_back(radius.number(1 / max_length, max_length));
    level.k = value.at("k").integers(1, max_k);
    if (level.k.size() != level.radii.size()) value.at("k").refuse("one number for each radius");
    return level;
}

InputChannels parse_channels(const Value& value) {
    const std::string name = value.text();
    if (name == "position") return InputChannels::position;
    if (name == "normal") return InputChannels::normal;
    if (name == "colour") return InputChannels::colour;
    if (name == "room_position") return InputChannels::room_position;
    value.refuse("position, normal, colour or room_position");
}

void parse_preprocessing(const Value& value, Metadata& metadata) {
    value.require_keys_among({"points", "channels", "block_size", "block_stride", "centre_on_points"});
    if (const auto points = value.find("points"))
        metadata.points = points->whole<std::size_t>(1, Preprocessing::max_points);
    if (const auto channels = value.find("channels"))
        for (const Value& item : channels->items()) metadata.channels.push_back(parse_channels(item));
    if (const auto size = value.find("block_size"))
        metadata.block_size = size->number(0, max_length) == 0 ? 0 : size->number(1 / max_length, max_length);
    if (const auto stride = value.find("block_stride")) metadata.block_stride = stride->number(0, max_length);
    if (const auto centre = value.find("centre_on_points")) metadata.centre_on_points = centre->flag();
}

Category parse_category(const Value& value) {
    value.require_keys_among({"name", "parts"});
    Category category{.name = value.at("name").name()};
    for (const Value& part : value.at("parts").items())
        category.parts.push_back(part.whole(0, int{max_width} - 1));
    return category;
}

}  // namespace

Metadata parse_metadata(const std::map<std::string, std::string>& entries) {
    for (const auto& [key, text] : entries) {
        if (key.starts_with("pointcl") && key != "pointcl" && key != training_key)
            fail(ErrorCode::invalid_data,
                 "metadata: unknown key {}; all settings are one JSON object in 'pointcl'", in_quotes(key));
    }
    Metadata metadata;
    if (!entries.contains("pointcl")) return metadata;
    const Json json = parse_object(entries.at("pointcl"), "metadata: 'pointcl'");
    const Value root(json, "");

    // First, since a newer version has keys that are unknown here.
    const int version = root.at("version").whole(1, std::numeric_limits<int>::max());
    if (version > metadata_version)
        fail(ErrorCode::unsupported, "metadata: version {} needs a newer pointcl; this one reads version {}",
             version, metadata_version);
    if (root.find("sparse")) {
        root.require_keys_among({"version", "sparse", "batch_norm_eps", "classes"});
        metadata.sparse = json["sparse"].dump();
    }
    root.require_keys_among({"version", "levels", "k", "graph_channel", "batch_norm_eps", "preprocessing",
                             "classes", "categories", "approximations", "sparse"});

    if (const auto levels = root.find("levels"))
        for (const Value& level : levels->items()) metadata.levels.push_back(parse_level(level));
    if (const auto k = root.find("k")) metadata.k = k->whole(1, max_feature_k);
    if (const auto channel = root.find("graph_channel"))
        metadata.graph_channel = channel->whole<std::size_t>(0, max_width);
    if (const auto eps = root.find("batch_norm_eps")) metadata.batch_norm_eps = eps->number(1e-30, 1);
    if (const auto preprocessing = root.find("preprocessing")) parse_preprocessing(*preprocessing, metadata);
    if (const auto classes = root.find("classes")) metadata.classes = classes->names();
    if (const auto categories = root.find("categories"))
        for (const Value& item : categories->items()) metadata.categories.push_back(parse_category(item));
    if (const auto text = root.find("approximations")) metadata.approximations = text->text();
    return metadata;
}

}  // namespace pointcl::nn
