#include "io/text/preamble.hpp"

#include <functional>

#include "io/text/axis_names.hpp"
#include "io/text/dialect.hpp"

namespace pointcl::io::text {
namespace {

/// A header is looked for this far beyond the first line that looks like a point, as "Origin,1,2,3" does.
constexpr std::size_t most_metadata_lines = 32;

std::vector<std::string> split_headings(std::string_view line, char delimiter) {
    const std::optional<std::string_view> comment = comment_text(line);
    if (comment && !comment->starts_with(delimiter == blanks ? '\0' : delimiter)) {
        line = *comment;
        const std::size_t colon = line.find(": ");  // as in "# columns: x y z"
        if (colon < line.find_first_of(delimiters, line.find_first_not_of(' ')))
            line.remove_prefix(colon + 1);
    }
    Cells cells;
    split_cells(line, delimiter, cells);
    std::vector<std::string> headings;
    for (const std::string_view cell : cells) {
        if (delimiter == blanks && !headings.empty() && (cell.starts_with('(') || cell.starts_with('['))) {
            (headings.back() += ' ') += cell;
        } else {
            headings.emplace_back(cell);
        }
    }
    for (std::string& heading : headings) {
        std::ranges::replace_if(
            heading, [](char letter) { return letter == '\r' || letter == '\n'; }, ' ');
        const auto doubled_quote = [](char a, char b) { return a == '"' && b == '"'; };
        heading.erase(std::unique(heading.begin(), heading.end(), doubled_quote), heading.end());
    }
    return headings;
}

/// The headings of a line that names all three axes. It need not use the delimiter of the rows.
std::optional<std::vector<std::string>> axis_headings(std::string_view line, char delimiter,
                                                      std::size_t width) {
    for (const char candidate : delimiter + std::string(delimiters)) {
        std::vector<std::string> headings = split_headings(line, candidate);
        if (headings.size() < 3) continue;
        const NamedAxes axes = find_named_axes(headings);
        if (axes.found() < 3) continue;
        const bool starts_with_axis = std::ranges::count(axes.columns, 0U) > 0;
        const bool is_prose = candidate == blanks && headings.size() != width && !starts_with_axis;
        if (is_prose && (comment_text(line) || delimiter != blanks)) continue;
        const bool labels_values = std::ranges::all_of(axes.columns, [&](auto column) {  // as in X 1 Y 2 Z 3
            return *column + 1 < headings.size() && is_number(headings[*column + 1]);
        });
        if (!labels_values) return headings;
    }
    return std::nullopt;
}

/// Whether a line above the first good row is a row too, which must then be read or refused, not passed over.
bool is_row(const Cells& cells, bool after_header, std::size_t width) {
    const auto is_value = [](std::string_view cell) {
        return is_number(cell) || (cell.size() > 1 && is_missing(cell));
    };
    const auto values = std::ranges::count_if(cells, is_value);
    // CloudCompare can put the number of points on a line of its own.
    const bool is_count = cells.size() == 1 && std::ranges::all_of(cells[0], is_digit);
    if (after_header) return values >= 1 && !is_count;
    return values >= 2 && (is_value(cells[0]) || cells.size() == width);
}

}  // namespace

Preamble find_preamble(std::span<const Line> lines, char delimiter, std::size_t width) {
    Cells cells;
    const auto split_row = [&](std::size_t index) -> const Cells& {
        split_cells(comment_text(lines[index].text) ? "" : lines[index].text, delimiter, cells);
        return cells;
    };
    std::size_t first_point = 0;
    while (first_point < lines.size() && !looks_like_point(split_row(first_point))) ++first_point;

    Preamble preamble;
    const auto try_header = [&](std::size_t index) {
        if (auto headings = axis_headings(lines[index].text, delimiter, width)) {
            preamble = {index + 1, lines[index], std::move(*headings)};
        }
    };
    for (std::size_t i = first_point; i > 0 && !preamble.header; --i) try_header(i - 1);
    const std::size_t search_end = std::min(lines.size(), first_point + most_metadata_lines);
    for (std::size_t i = first_point; i < search_end && !preamble.header; ++i) {
        const Cells& row = split_row(i);
        if (!comment_text(lines[i].text)) try_header(i);
        if (looks_like_point(row) && is_number(row[0])) break;
    }

    const bool names_axes = preamble.header.has_value();
    for (; preamble.lines < lines.size(); ++preamble.lines) {
        const Cells& row = split_row(preamble.lines);
        if (looks_like_point(row) || is_row(row, names_axes, width)) break;
        const std::string_view text = trim(lines[preamble.lines].text);
        if (is_number(text.substr(0, text.find_first_of(delimiters))) && resembles_row(text)) break;
        if (names_axes || std::ranges::count_if(row, std::not_fn(is_missing)) < 2) continue;
        std::vector<std::string> headings = split_headings(lines[preamble.lines].text, delimiter);
        if (headings.size() != width || std::ranges::any_of(row, is_number)) continue;
        const std::size_t axes = find_named_axes(headings).found();
        if (axes < find_named_axes(preamble.headings).found() || (delimiter == blanks && axes < 2)) continue;
        preamble.header = lines[preamble.lines];
        preamble.headings = std::move(headings);
    }
    return preamble;
}

}  // namespace pointcl::io::text
