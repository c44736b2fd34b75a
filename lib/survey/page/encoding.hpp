#pragma once

#include <span>
#include <string>
#include <string_view>

/// Bytes and text as a page can hold them.
namespace pointcl::survey {

std::string base64(std::span<const unsigned char> bytes);
/// A zlib stream, in base64.
std::string packed(std::span<const unsigned char> bytes);

/// A JSON string. Bytes that are not UTF-8 become a replacement mark.
std::string json_string(std::string_view text);
/// The same JSON without a "<", which could end a script element.
std::string without_tags(std::string_view json);

}  // namespace pointcl::survey
