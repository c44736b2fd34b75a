#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace pointcl::nn {

using Json = nlohmann::json;

/// Parses an object from a file that may be hostile. Errors call it `what`.
Json parse_object(std::string_view text, std::string_view what);

/// JSON holds no other text.
bool is_utf8(const std::string& text);

}  // namespace pointcl::nn
