#include "io/leica/numbers.hpp"

#include "io/text/dialect.hpp"

namespace pointcl::io::leica {

Numbers::Numbers(std::span<const Line> sample, const Warn& warn) : delimiter_(text::find_delimiter(sample)) {
    if (delimiter_ == '\t') delimiter_ = text::blanks;  // headers may have spaces where points have tabs
    std::vector<Line> rows;
    text::Cells cells;
    std::ranges::copy_if(sample, std::back_inserter(rows), [&](const Line& line) {
        split(line, cells);
        return text::looks_like_point(cells);
    });
    style_ = text::find_number_style(rows, delimiter_, warn);
}

void Numbers::split(const Line& line, text::Cells& cells) const {
    constexpr std::string_view byte_order_mark = "\uFEFF";  // of each file, where files were joined
    const std::string_view row =
        line.text.substr(line.text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    if (row.empty() || (!is_digit(row[0]) && text::comment_text(row))) return cells.clear();
    text::split_cells(row, delimiter_, cells);
    if (text::is_filler(cells)) return cells.clear();
    while (cells.back().empty()) cells.pop_back();
}

double Numbers::require(const Line& line, std::string_view cell) const {
    if (const std::optional<double> value = parse(cell)) return *value;
    fail(ErrorCode::invalid_data, "line {}: '{}' {}", line.number, excerpt(cell),
         text::why_not_a_number(cell));
}

std::optional<std::uint64_t> Numbers::count(const text::Cells& cells) const {
    if (cells.size() != 1) return std::nullopt;
    const std::optional<double> value = text::parse_cell(cells[0], {style_.decimal, true});
    if (!value || !(*value >= 0 && *value < 0x1p53) || *value != std::trunc(*value)) return std::nullopt;
    return static_cast<std::uint64_t>(*value);
}

}  // namespace pointcl::io::leica
