#include "nn/model/value.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "nn/model/checkpoint.hpp"
#include "nn/model/in_quotes.hpp"

namespace pointcl::nn {

bool is_name(const std::string& text) {
    constexpr std::size_t max_size = 200;
    bool has_control = false;
    int before = 0;
    for (const unsigned char c : text) {
        has_control |= c < ' ' || c == 0x7F || (before == 0xC2 && c < 0xA0);
        before = c;
    }
    return !text.empty() && text.size() <= max_size && !has_control && is_utf8(text);
}

void Value::refuse(std::string_view expected) const {
    fail(ErrorCode::invalid_data, "metadata: {} must be {}, not {}", path_, expected,
         in_quotes(json_->is_string() ? json_->get<std::string>() : json_->dump()));
}

void Value::require_keys_among(const std::vector<std::string_view>& known) const {
    if (!json_->is_object()) refuse("an object");
    for (const auto& item : json_->items()) {
        if (std::ranges::find(known, item.key()) == known.end())
            fail(ErrorCode::invalid_data, "metadata: unknown key {}; the keys there are {}",
                 in_quotes(path_to(item.key())), fmt::join(known, ", "));
    }
}

std::optional<Value> Value::find(const std::string& key) const {
    if (!json_->contains(key)) return std::nullopt;
    return Value((*json_)[key], path_to(key));
}

Value Value::at(const std::string& key) const {
    if (!json_->is_object()) refuse("an object");
    if (!json_->contains(key)) fail(ErrorCode::invalid_data, "metadata: {} is missing", path_to(key));
    return {(*json_)[key], path_to(key)};
}

std::vector<Value> Value::items() const {
    if (!json_->is_array() || json_->empty() || json_->size() > max_width)
        refuse(fmt::format("a list of 1 to {} values", max_width));
    std::vector<Value> result;
    for (const Json& item : *json_) result.emplace_back(item, fmt::format("{}[{}]", path_, result.size()));
    return result;
}

std::vector<Value> Value::numbers() const {
    return json_->is_number() ? std::vector{*this} : items();
}

std::vector<int> Value::integers(int least, int most) const {
    std::vector<int> result;
    for (const Value& item : numbers()) result.push_back(item.whole(least, most));
    return result;
}

double Value::number(double least, double most) const {
    if (!is_within(least, most)) refuse(fmt::format("a number from {} to {}", least, most));
    return *json_;
}

std::int64_t Value::integer(std::int64_t least, std::int64_t most) const {
    if (!is_within(double(least), double(most)) || std::fmod(json_->get<double>(), 1) != 0)
        refuse(fmt::format("a whole number from {} to {}", least, most));
    return json_->get<std::int64_t>();
}

bool Value::flag() const {
    if (!json_->is_boolean()) refuse("true or false");
    return *json_;
}

std::string Value::text() const {
    if (!json_->is_string()) refuse("a string");
    return *json_;
}

std::string Value::name() const {
    std::string result = text();
    if (!is_name(result)) refuse(name_rule);
    return result;
}

std::vector<std::string> Value::names() const {
    std::vector<std::string> result;
    for (const Value& item : items()) result.push_back(item.name());
    return result;
}

std::size_t Value::place_among(const std::vector<std::string_view>& options) const {
    const auto found = std::ranges::find(options, text());
    if (found == options.end()) refuse(fmt::format("one of {}", fmt::join(options, ", ")));
    return static_cast<std::size_t>(found - options.begin());
}

std::string Value::path_to(const std::string& key) const {
    return path_.empty() ? key : path_ + "." + key;
}

bool Value::is_within(double least, double most) const {
    return json_->is_number() && json_->get<double>() >= least && json_->get<double>() <= most;
}

}  // namespace pointcl::nn
