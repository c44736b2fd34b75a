#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/fail.hpp"

/// Words and numbers in lines of text. Nothing here depends on the locale.
namespace pointcl::io {

inline bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

inline bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

inline std::string_view trim(std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

/// Removes the first word from `text` and returns it. It is empty when none is left.
inline std::string_view take_word(std::string_view& text) {
    std::size_t begin = 0;
    while (begin < text.size() && is_blank(text[begin])) ++begin;
    std::size_t end = begin;
    while (end < text.size() && !is_blank(text[end])) ++end;
    const std::string_view word(text.data() + begin, end - begin);
    text.remove_prefix(end);
    return word;
}

inline std::vector<std::string> split_words(std::string_view text) {
    std::vector<std::string> words;
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) words.emplace_back(word);
    return words;
}

/// A file's text as a message may show it: short, and without control characters.
inline std::string excerpt(std::string_view text, std::size_t longest = 60) {
    std::string shown(text.substr(0, longest));
    std::ranges::replace_if(
        shown, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
    return text.size() > longest ? shown + "..." : shown;
}

/// The whole word as a number that T can hold. An integer may be written as 255.0 or 1e3.
template <class T>
std::optional<T> parse_number(std::string_view word) {
    if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc{} && end == word.data() + word.size()) return value;
    if constexpr (!std::is_same_v<T, double>) {
        using Limits = std::numeric_limits<T>;
        const std::optional<double> wide = parse_number<double>(word);
        if (!wide || std::abs(*wide) >= 0x1p53) return std::nullopt;
        if (Limits::is_integer && *wide != std::trunc(*wide)) return std::nullopt;
        if (*wide >= static_cast<double>(Limits::lowest()) && *wide <= static_cast<double>(Limits::max())) {
            return static_cast<T>(*wide);
        }
    }
    return std::nullopt;
}

/// As parse_number, but the failure names the line and what the word stands for.
template <class T>
T require_number(std::string_view word, std::uint64_t line, std::string_view meaning) {
    if (const std::optional<T> value = parse_number<T>(word)) return *value;
    if (word.empty()) fail(ErrorCode::invalid_data, "line {} ends before its {}", line, excerpt(meaning));
    fail(ErrorCode::invalid_data, "line {}: '{}' is not a valid {}", line, excerpt(word), excerpt(meaning));
}

}  // namespace pointcl::io
