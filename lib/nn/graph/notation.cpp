#include "nn/graph/notation.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "nn/graph/builder.hpp"
#include "nn/model/checkpoint.hpp"
#include "nn/model/in_quotes.hpp"

namespace pointcl::nn {
namespace {

/// What text that was copied from a paper or a word processor holds, and what it means.
constexpr std::pair<std::string_view, std::string_view> spellings[] = {
    {"\u2010", "-"}, {"\u2011", "-"},   {"\u2012", "-"},   {"\u2013", "-"}, {"\u2014", "-"},
    {"\u2212", "-"}, {"\u2192", "-"},   {"->", "-"},       {",", "-"},      {"\u00A0", " "},
    {"\u2009", " "}, {"\u202F", " "},   {"\t", " "},       {"\r", " "},     {"\n", " "},
    {"\uFEFF", ""},  {"\u2026", "..."}, {"\u22EF", "..."}, {"\u00B7", "."}};

std::string plain(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto* known =
            std::ranges::find_if(spellings, [&](const auto& entry) { return text.starts_with(entry.first); });
        const bool is_known = known != std::end(spellings);
        result += is_known ? known->second : text.substr(0, 1);
        text.remove_prefix(is_known ? known->first.size() : 1);
    }
    return result;
}

/// Reads words in either case and numbers, with any spaces around them.
class Cursor {
public:
    explicit Cursor(std::string_view text) : rest_(text) { skip(0); }

    [[nodiscard]] std::string_view rest() const { return rest_; }

    /// `word` is in lower case.
    bool take(std::string_view word) {
        const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
        if (!std::ranges::equal(rest_.substr(0, word.size()), word, {}, lower)) return false;
        skip(word.size());
        return true;
    }

    std::optional<int> number(std::string_view what, int most) {
        const std::size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
        if (digits == 0) return std::nullopt;
        int value = 0;
        std::from_chars(rest_.data(), rest_.data() + digits, value);  // leaves 0 if it overflows
        if (value < 1 || value > most)
            fail(ErrorCode::invalid_argument, "its {} must be from 1 to {}", what, most);
        skip(digits);
        return value;
    }

    /// Whether a dash, a space or the end comes after what was read last.
    [[nodiscard]] bool is_at_break() const { return after_space_ || rest_.empty() || rest_[0] == '-'; }

private:
    void skip(std::size_t count) {
        const std::size_t next = std::min(rest_.find_first_not_of(' ', count), rest_.size());
        after_space_ = next > count;
        rest_.remove_prefix(next);
    }

    std::string_view rest_;
    bool after_space_ = false;
};

/// Up to the next dash.
std::string label_of(std::size_t number, std::string_view text) {
    text = text.substr(0, text.find('-'));
    return fmt::format("{}, {}", number, in_quotes(text.substr(0, text.find_last_not_of(' ') + 1)));
}

[[noreturn]] void refuse_term() {
    fail(ErrorCode::invalid_argument,
         "a layer is a convolution such as 32C2 or 32C3/2, a pooling such as MP2 or MP3/2, FMP, or output; a "
         "U-Net is written as unet:16-32-64");
}

int read_extent(Cursor& cursor, std::string_view what) {
    const std::optional<int> value = cursor.number(what, GraphBuilder::max_extent);
    if (!value) refuse_term();
    return *value;
}

Term read_term(Cursor& cursor) {
    Term term;
    if (cursor.take("...")) fail(ErrorCode::invalid_argument, "write out the layers that the dots stand for");
    if (cursor.take("output")) {
        term.kind = Term::Kind::output;
    } else if (cursor.take("fmp")) {
        term.kind = Term::Kind::fractional_pool;
    } else if (cursor.take("mp")) {
        term.kind = Term::Kind::max_pool;
        term.size = read_extent(cursor, "size");
        term.stride = cursor.take("/") ? read_extent(cursor, "stride") : term.size;
    } else {
        const std::optional<int> filters = cursor.number("number of filters", int{max_width});
        if (!filters || !cursor.take("c")) refuse_term();
        term = {.kind = Term::Kind::convolution, .filters = *filters, .size = read_extent(cursor, "size")};
        if (cursor.take("/")) term.stride = read_extent(cursor, "stride");
    }
    if (!cursor.is_at_break()) refuse_term();
    return term;
}

}  // namespace

std::vector<Term> parse_notation(std::string_view text) {
    const std::string cleaned = plain(text);
    Cursor cursor(cleaned);
    std::vector<Term> terms;
    do {
        const std::string_view start = cursor.rest();
        Term term;
        in_layer(label_of(terms.size() + 1, start), [&] {
            if (!terms.empty() && terms.back().kind == Term::Kind::output)
                fail(ErrorCode::invalid_argument, "nothing can follow the output");
            term = read_term(cursor);
        });
        term.label = label_of(terms.size() + 1, start.substr(0, start.size() - cursor.rest().size()));
        terms.push_back(std::move(term));
    } while (cursor.take("-") || !cursor.rest().empty());
    if (terms.back().kind != Term::Kind::output)
        fail(ErrorCode::invalid_argument, "layer {}: the last layer must be output", terms.back().label);
    return terms;
}

std::optional<std::vector<int>> parse_unet(std::string_view text) {
    const std::string cleaned = plain(text);
    Cursor cursor(cleaned);
    if (!cursor.take("unet") && !cursor.take("u-net")) return std::nullopt;
    cursor.take(":");
    std::vector<int> widths;
    do {
        in_layer(label_of(widths.size() + 1, cursor.rest()), [&] {
            const std::optional<int> width = cursor.number("width", int{max_width});
            if (!width || !cursor.is_at_break())
                fail(ErrorCode::invalid_argument, "a U-Net has a width for each level, as in unet:16-32-64");
            widths.push_back(*width);
        });
    } while (cursor.take("-") || !cursor.rest().empty());
    return widths;
}

}  // namespace pointcl::nn
