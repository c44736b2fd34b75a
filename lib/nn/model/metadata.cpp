#include "nn/model/metadata.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>

#include <fmt/format.h>

#include <pointcl/features.hpp>
#include <pointcl/knn.hpp>

#include "core/fail.hpp"
#include "nn/model/checkpoint.hpp"
#include "nn/model/in_quotes.hpp"
#include "nn/model/json.hpp"

namespace pointcl::nn {
namespace {

constexpr int format_version = 1;
constexpr std::size_t max_name_size = 200;
constexpr double max_length = 1e6;

/// A value and the path to it, for messages.
class Value {
public:
    Value(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

    [[noreturn]] void refuse(std::string_view expected) const {
        fail(ErrorCode::invalid_data, "metadata: {} must be {}, not {}", path_, expected,
             in_quotes(json_->is_string() ? json_->get<std::string>() : json_->dump()));
    }

    void require_keys_among(std::initializer_list<std::string_view> known) const {
        if (!json_->is_object()) refuse("an object");
        for (const auto& item : json_->items()) {
            if (std::ranges::find(known, item.key()) == known.end())
                fail(ErrorCode::invalid_data, "metadata: unknown key {}; the keys there are {}",
                     in_quotes(path_to(item.key())), fmt::join(known, ", "));
        }
    }

    [[nodiscard]] std::optional<Value> find(const std::string& key) const {
        if (!json_->contains(key)) return std::nullopt;
        return Value((*json_)[key], path_to(key));
    }

    [[nodiscard]] Value at(const std::string& key) const {
        if (!json_->contains(key)) fail(ErrorCode::invalid_data, "metadata: {} is missing", path_to(key));
        return {(*json_)[key], path_to(key)};
    }

    [[nodiscard]] std::vector<Value> items() const {
        if (!json_->is_array() || json_->empty() || json_->size() > max_width)
            refuse(fmt::format("a list of 1 to {} values", max_width));
        std::vector<Value> result;
        for (const Json& item : *json_)
            result.emplace_back(item, fmt::format("{}[{}]", path_, result.size()));
        return result;
    }

    /// A lone number stands for a list of one.
    [[nodiscard]] std::vector<Value> numbers() const {
        return json_->is_number() ? std::vector{*this} : items();
    }

    [[nodiscard]] double number(double least, double most) const {
        if (!is_within(least, most)) refuse(fmt::format("a number from {} to {}", least, most));
        return *json_;
    }

    template <class T>
    [[nodiscard]] T whole(T least, T most) const {
        if (!is_within(double(least), double(most)) || std::fmod(json_->get<double>(), 1) != 0)
            refuse(fmt::format("a whole number from {} to {}", least, most));
        return json_->get<T>();
    }

    [[nodiscard]] bool flag() const {
        if (!json_->is_boolean()) refuse("true or false");
        return *json_;
    }

    [[nodiscard]] std::string text() const {
        if (!json_->is_string()) refuse("a string");
        return *json_;
    }

private:
    [[nodiscard]] std::string path_to(const std::string& key) const {
        return path_.empty() ? key : path_ + "." + key;
    }

    [[nodiscard]] bool is_within(double least, double most) const {
        return json_->is_number() && json_->get<double>() >= least && json_->get<double>() <= most;
    }

    const Json* json_;
    std::string path_;
};

/// Names reach terminals and file headers. The parser has checked that they are UTF-8.
std::string parse_name(const Value& value) {
    std::string name = value.text();
    bool has_control = false;
    int before = 0;
    for (const unsigned char c : name) {
        has_control |= c < ' ' || c == 0x7F || (before == 0xC2 && c < 0xA0);
        before = c;
    }
    if (name.empty() || name.size() > max_name_size || has_control)
        value.refuse(fmt::format("a name of 1 to {} bytes without control characters", max_name_size));
    return name;
}

Metadata::Level parse_level(const Value& value) {
    value.require_keys_among({"centres", "radius", "k"});
    Metadata::Level level{.centres = value.at("centres").whole<std::size_t>(1, Preprocessing::max_points)};
    for (const Value& radius : value.at("radius").numbers())
        level.radii.push_back(radius.number(1 / max_length, max_length));
    for (const Value& k : value.at("k").numbers()) level.k.push_back(k.whole(1, max_k));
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
    Category category{.name = parse_name(value.at("name"))};
    for (const Value& part : value.at("parts").items())
        category.parts.push_back(part.whole(0, int{max_width} - 1));
    return category;
}

}  // namespace

Metadata parse_metadata(const std::map<std::string, std::string>& entries) {
    for (const auto& [key, text] : entries) {
        if (key.starts_with("pointcl") && key != "pointcl")
            fail(ErrorCode::invalid_data,
                 "metadata: unknown key {}; all settings are one JSON object in 'pointcl'", in_quotes(key));
    }
    Metadata metadata;
    if (!entries.contains("pointcl")) return metadata;
    const Json json = parse_object(entries.at("pointcl"), "metadata: 'pointcl'");
    const Value root(json, "");

    // First, since a newer version has keys that are unknown here.
    const int version = root.at("version").whole(1, std::numeric_limits<int>::max());
    if (version > format_version)
        fail(ErrorCode::unsupported, "metadata: version {} needs a newer pointcl; this one reads version {}",
             version, format_version);
    root.require_keys_among({"version", "levels", "k", "graph_channel", "batch_norm_eps", "preprocessing",
                             "classes", "categories", "approximations"});

    if (const auto levels = root.find("levels"))
        for (const Value& level : levels->items()) metadata.levels.push_back(parse_level(level));
    if (const auto k = root.find("k")) metadata.k = k->whole(1, max_feature_k);
    if (const auto channel = root.find("graph_channel"))
        metadata.graph_channel = channel->whole<std::size_t>(0, max_width);
    if (const auto eps = root.find("batch_norm_eps")) metadata.batch_norm_eps = eps->number(1e-30, 1);
    if (const auto preprocessing = root.find("preprocessing")) parse_preprocessing(*preprocessing, metadata);
    if (const auto classes = root.find("classes"))
        for (const Value& name : classes->items()) metadata.classes.push_back(parse_name(name));
    if (const auto categories = root.find("categories"))
        for (const Value& item : categories->items()) metadata.categories.push_back(parse_category(item));
    if (const auto text = root.find("approximations")) metadata.approximations = text->text();
    return metadata;
}

}  // namespace pointcl::nn
