#include "io/text/cells.hpp"

#include <array>

#include "io/lower_case.hpp"

namespace pointcl::io::text {
namespace {

constexpr auto none = std::string_view::npos;

/// The quote that closes the one at `open`. A doubled quote is part of the cell.
std::size_t closing_quote(std::string_view text, std::size_t open) {
    std::size_t at = text.find('"', open + 1);
    while (at != none && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
    return at;
}

/// The length of the mark between thousands that `text` starts with, or 0.
std::size_t group_mark(std::string_view text, char decimal) {
    if (text[0] == (decimal == ',' ? '.' : ',') || text[0] == ' ' || text[0] == '\'') return 1;
    for (const std::string_view mark : {"\u00A0", "\u202F", "\u2009", "\u2019"}) {
        if (text.starts_with(mark)) return mark.size();
    }
    return 0;
}

std::size_t leading_digits(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

/// As in #N/A, #DIV/0!, #NAME? or #WERT!, which a spreadsheet saves for a formula that failed.
bool starts_with_error_value(std::string_view line) {
    if (!line.starts_with('#')) return false;
    const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
    const bool marked = end != none && end > 1 && (line[end] == '!' || line[end] == '?');
    // A remark such as "#NOTE! Heights in feet" has no digits.
    return (marked || line.starts_with("#N/A")) &&
           std::ranges::any_of(line.substr(std::min(end, line.size())), is_digit);
}

}  // namespace

void split_cells(std::string_view row, char delimiter, Cells& cells) {
    cells.clear();
    const bool by_blanks = delimiter == blanks;
    for (std::size_t at = 0;; ++at) {
        while (at < row.size() && is_blank(row[at]) && (by_blanks || row[at] != delimiter)) ++at;
        if (by_blanks && (at >= row.size() || (row[at] == '#' && !cells.empty()))) return;
        const std::size_t begin = at;
        const std::size_t quote = at < row.size() && row[at] == '"' ? closing_quote(row, at) : none;
        if (quote != none) at = quote;
        if (by_blanks) {
            while (at < row.size() && !is_blank(row[at])) ++at;
        } else {
            at = std::min(row.find(delimiter, at), row.size());
        }
        std::string_view cell = row.substr(begin, at - begin);
        if (!by_blanks && at == row.size() && quote == none) cell = cell.substr(0, cell.find(" #"));
        cell = trim(cell);
        if (quote == begin + cell.size() - 1 && quote != none) cell = trim(cell.substr(1, cell.size() - 2));
        cells.push_back(cell);
        if (at == row.size()) return;
    }
}

std::optional<std::string_view> comment_text(std::string_view line) {
    line = trim(line);
    if (line.starts_with("//")) return line.substr(2);
    if (starts_with_error_value(line)) return std::nullopt;
    if (line.starts_with('#') || line.starts_with('%')) return line.substr(1);
    return std::nullopt;
}

bool ends_inside_quotes(std::string_view text) {
    for (std::size_t at = text.find('"'); at != none; at = text.find('"', at + 1)) {
        if (at > 0 && std::string_view(",;\t|").find(text[at - 1]) == none) continue;  // as in 12" pipe
        at = closing_quote(text, at);
        if (at == none) return !comment_text(text);
    }
    return false;
}

bool is_filler(const Cells& cells) {
    return std::ranges::all_of(cells, [](std::string_view cell) {
        return cell.find_first_not_of("-= \x1A") == std::string_view::npos;
    });
}

bool is_missing(std::string_view cell) {
    constexpr std::array<std::string_view, 6> words{"na", "n/a", "#n/a", "null", "none", "-"};
    return cell.empty() || (cell.size() <= 4 && std::ranges::count(words, lower_case(std::string(cell))) > 0);
}

std::optional<double> parse_styled(std::string_view cell, NumberStyle style) {
    constexpr std::string_view minus_sign = "\u2212";
    constexpr std::string_view no_break_space = "\u00A0";
    while (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
    while (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
    std::array<char, 128> plain;
    if (cell.empty() || cell.size() > plain.size()) return std::nullopt;
    char* out = plain.data();
    const auto copy = [&](std::size_t count) {
        out = std::copy_n(cell.data(), count, out);
        cell.remove_prefix(count);
    };

    if (cell.starts_with(minus_sign)) {
        *out++ = '-';
        cell.remove_prefix(minus_sign.size());
    } else if (cell[0] == '-' || cell[0] == '+') {
        copy(1);
    }
    const std::size_t digits = leading_digits(cell);
    const bool may_group = style.grouped && digits >= 1 && digits <= 3 && cell[0] != '0';
    copy(digits);
    while (may_group && !cell.empty() && group_mark(cell, style.decimal) > 0) {
        cell.remove_prefix(group_mark(cell, style.decimal));
        if (leading_digits(cell) != 3) return std::nullopt;
        copy(3);
    }
    if (cell.starts_with('.') && style.decimal == ',') return std::nullopt;
    if (cell.starts_with(',') && style.decimal != '.' && digits > 0 && cell.size() > 1 && is_digit(cell[1])) {
        *out++ = '.';
        cell.remove_prefix(1);
    }
    copy(cell.size());
    return parse_number<double>({plain.data(), out});
}

bool is_number(std::string_view cell) {
    return parse_cell(cell, {'.', true}) || parse_cell(cell, {',', true});
}

std::string_view why_not_a_number(std::string_view cell) {
    return is_number(cell) ? "has other decimal or thousands marks than the first rows" : "is not a number";
}

}  // namespace pointcl::io::text
