#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "nn/model/json.hpp"

namespace pointcl::nn {

/// Names reach terminals and file headers: they are UTF-8, short, and without control characters.
bool is_name(const std::string& text);
inline constexpr std::string_view name_rule = "a name of 1 to 200 bytes of UTF-8 without control characters";

/// A value of a model's metadata, and the path to it for messages. It borrows the JSON.
class Value {
public:
    Value(const Json& json, std::string path) : json_(&json), path_(std::move(path)) {}

    [[nodiscard]] const Json& json() const { return *json_; }

    [[noreturn]] void refuse(std::string_view expected) const;
    void require_keys_among(const std::vector<std::string_view>& known) const;

    [[nodiscard]] std::optional<Value> find(const std::string& key) const;
    [[nodiscard]] Value at(const std::string& key) const;
    [[nodiscard]] std::vector<Value> items() const;
    /// A lone number stands for a list of one.
    [[nodiscard]] std::vector<Value> numbers() const;
    [[nodiscard]] std::vector<int> integers(int least, int most) const;  ///< Likewise.

    [[nodiscard]] double number(double least, double most) const;
    [[nodiscard]] bool flag() const;
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::vector<std::string> names() const;

    template <class T>
    [[nodiscard]] T whole(T least, T most) const {
        return static_cast<T>(integer(static_cast<std::int64_t>(least), static_cast<std::int64_t>(most)));
    }

    /// The enumerator that has this place among the names.
    template <class Enum>
    [[nodiscard]] Enum choice(const std::vector<std::string_view>& options) const {
        return static_cast<Enum>(place_among(options));
    }

private:
    [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
    [[nodiscard]] std::size_t place_among(const std::vector<std::string_view>& options) const;
    [[nodiscard]] std::string path_to(const std::string& key) const;
    [[nodiscard]] bool is_within(double least, double most) const;

    const Json* json_;
    std::string path_;
};

}  // namespace pointcl::nn
