#include "nn/model/json.hpp"

#include "core/fail.hpp"

namespace pointcl::nn {
namespace {

constexpr int max_depth = 16;

/// The parser's own depth check, a callback, takes quadratic time on long objects.
bool nests_too_deeply(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t i = 0; i < text.size() && depth <= max_depth; ++i) {
        const char c = text[i];
        if (c == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (c == '\\') ++i;
        } else {
            depth += int(c == '[' || c == '{') - int(c == ']' || c == '}');
        }
    }
    return depth > max_depth;
}

}  // namespace

Json parse_object(std::string_view text, std::string_view what) {
    if (nests_too_deeply(text))
        fail(ErrorCode::invalid_data, "{} is nested more than {} levels deep", what, max_depth);
    Json json;
    try {
        json = Json::parse(text);
    } catch (const Json::parse_error& error) {
        fail(ErrorCode::invalid_data, "{} is not valid JSON, at its byte {}", what, error.byte);
    } catch (const Json::out_of_range&) {
        fail(ErrorCode::invalid_data, "{} holds a number that is too large", what);
    }
    if (!json.is_object()) fail(ErrorCode::invalid_data, "{} is not a JSON object", what);
    return json;
}

bool is_utf8(const std::string& text) {
    try {
        return !Json(text).dump().empty();
    } catch (const Json::type_error&) {
        return false;
    }
}

}  // namespace pointcl::nn
