#pragma once

#include <string_view>

#include <nlohmann/json.hpp>

namespace pointcl::nn {

using Json = nlohmann::json;

/// Parses an object from a file that may be hostile. Errors call it `what`.
Json parse_object(std::string_view text, std::string_view what);

}  // namespace pointcl::nn
