#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/table/words.hpp"

namespace pointcl::io::text {

/// As a delimiter, it stands for any run of spaces and tabs.
constexpr char blanks = ' ';

using Cells = std::vector<std::string_view>;

/// Splits a row into cells without their quotes and outer blanks, up to a comment that starts with " #".
void split_cells(std::string_view row, char delimiter, Cells& cells);

/// The text after "#", "//" or "%", if the line starts with one.
std::optional<std::string_view> comment_text(std::string_view line);

/// Whether the text ends inside a quoted cell, whatever its delimiter.
bool ends_inside_quotes(std::string_view text);

/// Empty rows, rules such as "---", and the mark with which DOS ends a file.
bool is_filler(const Cells& cells);

/// Whether a cell is empty or says that its value is missing, as NA does.
bool is_missing(std::string_view cell);

struct NumberStyle {
    char decimal = 0;      ///< '.' or ',', or 0 for either.
    bool grouped = false;  ///< Thousands may be set apart by the other mark, a space or an apostrophe.
};

/// Reads the forms that spreadsheets write and `from_chars` does not know.
std::optional<double> parse_styled(std::string_view cell, NumberStyle style);

inline std::optional<double> parse_cell(std::string_view cell, NumberStyle style) {
    if (style.decimal != ',') {
        if (const std::optional<double> value = parse_number<double>(cell)) return value;
    }
    return parse_styled(cell, style);
}

/// Whether a cell is a number in any style.
bool is_number(std::string_view cell);

/// The end of a message about a cell that the file's style cannot read.
std::string_view why_not_a_number(std::string_view cell);

}  // namespace pointcl::io::text
