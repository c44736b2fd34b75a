#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

namespace pointcl::nn {

/// Foreign text for a message: short, and with nothing that a terminal would obey.
inline std::string in_quotes(std::string_view text) {
    constexpr std::size_t longest = 120;
    std::string result = "'";
    for (const char c : text.substr(0, longest))
        result += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", c & 0xFF);
    return result + (text.size() > longest ? "...'" : "'");
}

}  // namespace pointcl::nn
