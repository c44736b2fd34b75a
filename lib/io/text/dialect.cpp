#include "io/text/dialect.hpp"

namespace pointcl::io::text {
namespace {

/// Tabs that only line columns up, or that mix with spaces, make cells of varying number or of several words.
bool tabs_are_blanks(std::span<const Line> lines) {
    Cells by_tabs;
    Cells by_blanks;
    std::size_t words = 0;
    std::size_t first_cells = 0;
    bool irregular = false;
    for (const Line& line : lines) {
        split_cells(line.text, blanks, by_blanks);
        if (comment_text(line.text) || !looks_like_point(by_blanks)) continue;
        split_cells(line.text, '\t', by_tabs);
        if (words == 0) {
            words = by_blanks.size();
            first_cells = by_tabs.size();
        }
        if (by_blanks.size() != words) return false;
        irregular = irregular || by_tabs.size() != first_cells;
    }
    return irregular;
}

/// Cut at its commas, "1,5 200,5 300,5" would pass for numbers with spaces between their thousands.
bool commas_are_in_numbers(std::string_view line) {
    Cells cells;
    split_cells(line, blanks, cells);
    return cells.size() >= 3 && std::all_of(cells.begin(), cells.begin() + 3, is_number);
}

}  // namespace

bool looks_like_point(const Cells& cells) {
    std::size_t numbers = 0;
    return std::ranges::any_of(cells,
                               [&](std::string_view cell) { return is_number(cell) && ++numbers == 3; });
}

bool resembles_row(std::string_view line) {
    Cells cells;
    return std::ranges::any_of(delimiters, [&](char delimiter) {
        split_cells(line, delimiter, cells);
        return cells.size() >= 3 && is_number(cells[1]) && is_number(cells[2]);
    });
}

char find_delimiter(std::span<const Line> lines) {
    char best = blanks;
    std::size_t best_score = 0;
    Cells cells;
    for (const char delimiter : delimiters) {
        std::size_t score = 0;
        for (const Line& line : lines) {
            if (comment_text(line.text)) continue;
            split_cells(line.text, delimiter, cells);
            if (looks_like_point(cells) && !(delimiter == ',' && commas_are_in_numbers(line.text))) ++score;
        }
        if (score <= best_score) continue;
        best = delimiter;
        best_score = score;
    }
    return best == '\t' && tabs_are_blanks(lines) ? blanks : best;
}

NumberStyle find_number_style(std::span<const Line> rows, char delimiter, const Warn& warn) {
    struct Evidence {
        std::size_t sure = 0;  // cells that are numbers only with this decimal mark
        bool grouped = false;
        Line doubtful;  // a cell such as 1,234, whose mark may also part thousands
    };
    Evidence point;
    Evidence comma;
    bool spaced = false;
    Cells cells;
    for (const Line& row : rows) {
        split_cells(row.text, delimiter, cells);
        for (const std::string_view cell : cells) {
            const std::optional<double> as_point = parse_cell(cell, {'.', true});
            const std::optional<double> as_comma = parse_cell(cell, {',', true});
            if (!as_point && !as_comma) continue;
            if (as_point && as_comma) {
                const std::size_t mark = cell.find_first_of(".,");
                if (mark == std::string_view::npos) {
                    spaced = spaced || !parse_cell(cell, {});
                } else if (Line& doubtful = (cell[mark] == '.' ? point : comma).doubtful;
                           doubtful.number == 0) {
                    doubtful = {cell, row.number};
                }
                continue;
            }
            Evidence& evidence = as_point ? point : comma;
            ++evidence.sure;
            evidence.grouped = evidence.grouped || !parse_cell(cell, {});
        }
    }
    if (point.sure > 0 && point.sure >= comma.sure) return {'.', point.grouped || spaced};
    if (comma.sure > 0) return {',', comma.grouped || spaced};
    if (comma.doubtful.number == 0) {
        const bool has_point = point.doubtful.number != 0 || delimiter == ',' || spaced;
        return {has_point ? '.' : '\0', spaced};
    }
    const auto [cell, line] = comma.doubtful;
    if (point.doubtful.number != 0) {
        fail(ErrorCode::invalid_data,
             "line {}: '{}' beside '{}' leaves the decimal mark in doubt; save numbers without thousands "
             "marks",
             line, cell, point.doubtful.text);
    }
    if (delimiter != ';')
        warn(fmt::format("line {}: the comma in '{}' is read as a decimal mark", line, cell));
    return {',', spaced};
}

}  // namespace pointcl::io::text
