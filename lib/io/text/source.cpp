#include <limits>

#include "core/visit_type.hpp"
#include "io/array/array.hpp"
#include "io/table/table_source.hpp"
#include "io/text/dialect.hpp"
#include "io/text/layout.hpp"
#include "io/text/text.hpp"

namespace pointcl::io::text {
namespace {

constexpr std::size_t lines_in_sample = 1000;

/// What became of a line. From `point` on, it is one.
enum class Outcome : unsigned char {
    no_point,
    row_in_comment,
    point,
    extra_text,
    bad_field,
    missing_coordinate
};

/// Why the user should hear of such a line, or nothing.
std::string_view cause_for_warning(Outcome outcome) {
    switch (outcome) {
        case Outcome::row_in_comment:
            return "looks like a point, but starts with # and so is a comment";
        case Outcome::extra_text:
            return "ends in text, which is not read";
        case Outcome::bad_field:
            return "has a field that is not a number, and gets NaN";
        case Outcome::missing_coordinate:
            return "lacks a coordinate, so the point is invalid";
        default:
            return {};
    }
}

/// A row can start with # by accident: a point named #12, or the ##### of a column that was too narrow.
Outcome judge_comment(std::string_view line) {
    line = trim(line);
    const bool glued = line.size() > 1 && line[0] == '#' && !is_blank(line[1]);
    return glued && resembles_row(line) ? Outcome::row_in_comment : Outcome::no_point;
}

class TextSource final : public TableSource {
public:
    TextSource(InputFile input, const ReadOptions& options) : TableSource(std::move(input), options) {
        input_.start_text();
        refuse_other_formats(input_);
        const std::vector<Line>& lines = input_.sample_lines(lines_in_sample, ends_inside_quotes);
        layout_ = find_layout(lines, options);
        for (const Line& line : std::span(lines).first(layout_.preamble_lines))
            warn_once(judge_comment(line.text), line);
        if (layout_.preamble_lines > 0) input_.skip_through(lines[layout_.preamble_lines - 1]);
        for (std::size_t i = 0; i < layout_.columns.size(); ++i) {
            Column& column = layout_.columns[i];
            if (column.components > 0) least_cells_ = i + 1;
            if (options.coordinates_only && !is_axis(i)) column.components = 0;
        }
        record_size_ = pack_rows(layout_.columns);
        set_columns(layout_.columns);
        if (layout_.degrees) crs_ = {.name = "longitude and latitude", .geographic = true};
    }

private:
    [[nodiscard]] bool is_axis(std::size_t column) const {
        return std::ranges::count(layout_.axes, column) > 0;
    }

    bool append_block(Cloud& cloud, std::size_t wanted) override {
        const std::vector<Line>& lines =
            input_.peek_lines(lines_in_block(wanted, record_size_), ends_inside_quotes);
        if (lines.empty()) return false;
        block_.resize(lines.size() * record_size_);
        std::vector<Outcome> outcomes(lines.size());
        for_line_pieces(lines.size(), [&](std::size_t begin, std::size_t end) {
            Cells cells;
            for (std::size_t i = begin; i < end; ++i)
                outcomes[i] = parse(lines[i], cells, &block_[i * record_size_]);
        });
        std::size_t rows = 0;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            if (outcomes[i] != Outcome::point) warn_once(outcomes[i], lines[i]);
            if (outcomes[i] < Outcome::point) continue;
            if (rows != i) std::memcpy(&block_[rows * record_size_], &block_[i * record_size_], record_size_);
            ++rows;
        }
        input_.skip_through(lines.back());
        decoder_.append(block_.data(), 0, rows, cloud);
        return true;
    }

    Outcome parse(const Line& line, Cells& cells, char* record) const {
        if (!is_digit(line.text[0]) && comment_text(line.text)) return judge_comment(line.text);
        split_cells(line.text, layout_.delimiter, cells);
        if (is_filler(cells) || repeats_header(line.text)) return Outcome::no_point;
        Outcome outcome = check_width(line, cells);
        for (std::size_t i = 0; i < least_cells_; ++i) {
            const Column& column = layout_.columns[i];
            if (column.components == 0) continue;
            if (column.type != DataType::float64) {
                visit_type(column.type, [&](auto value) {
                    value = require_number<decltype(value)>(cells[i], line.number, "64-bit integer");
                    std::memcpy(record + column.offset, &value, sizeof(value));
                });
                continue;
            }
            const std::optional<double> parsed = parse_cell(cells[i], layout_.style);
            if (!parsed) outcome = std::max(outcome, judge_bad_cell(line, cells[i], i));
            const double value = parsed.value_or(std::numeric_limits<double>::quiet_NaN());
            std::memcpy(record + column.offset, &value, sizeof(value));
        }
        return outcome;
    }

    [[nodiscard]] bool repeats_header(std::string_view text) const {
        if (text.starts_with("\uFEFF")) text.remove_prefix(3);
        return text == layout_.header;
    }

    /// A cell too many or too few may have shifted the coordinates, so only added words are let through.
    [[nodiscard]] Outcome check_width(const Line& line, const Cells& cells) const {
        const std::size_t width = layout_.columns.size();
        std::size_t extra = width;
        while (extra < cells.size() && cells[extra].empty()) ++extra;
        require_closed_quotes(line);
        if (cells.size() >= least_cells_) {
            if (extra >= cells.size() || layout_.ends_in_text) return Outcome::point;
            const bool free_form = layout_.header.empty() || layout_.delimiter == blanks;
            if (free_form && !is_number(cells[extra])) return Outcome::extra_text;
        }
        fail(ErrorCode::invalid_data, "line {}: '{}' has {} cells, but the other rows have {}", line.number,
             excerpt(line.text), cells.size(), width);
    }

    [[nodiscard]] Outcome judge_bad_cell(const Line& line, std::string_view cell, std::size_t column) const {
        if (is_missing(cell)) return is_axis(column) ? Outcome::missing_coordinate : Outcome::point;
        if (!is_axis(column)) return Outcome::bad_field;
        fail(ErrorCode::invalid_data, "line {}: {} is '{}', which {}", line.number,
             layout_.columns[column].name, excerpt(cell), why_not_a_number(cell));
    }

    void warn_once(Outcome outcome, const Line& line) {
        const std::string_view cause = cause_for_warning(outcome);
        if (cause.empty() || std::ranges::count(warned_, outcome) > 0) return;
        warned_.push_back(outcome);
        options_.warn(fmt::format("line {}: '{}' {}; later such lines are not reported", line.number,
                                  excerpt(line.text), cause));
    }

    Layout layout_;
    std::size_t least_cells_ = 0;
    std::size_t record_size_ = 0;
    std::vector<Outcome> warned_;
};

}  // namespace

void refuse_other_formats(InputFile& input) {
    const std::string_view start = input.peek(256);
    if (start.starts_with("ply\n") || start.starts_with("ply\r") || start.starts_with("# .PCD")) {
        fail(ErrorCode::invalid_data, "this is a {} file, not delimited text",
             start[0] == 'p' ? "PLY" : "PCD");
    }
    if (start.find('\0') != std::string_view::npos) {
        fail(ErrorCode::invalid_data, "this is not text: it holds zero bytes");
    }
}

std::unique_ptr<Source> open_input(InputFile input, const ReadOptions& options) {
    return std::make_unique<TextSource>(std::move(input), options);
}

std::unique_ptr<Source> open_source(const std::filesystem::path& path, const ReadOptions& options) {
    InputFile input(path);
    if (input.peek(array::npy_magic.size()) ==
        array::npy_magic) {  // standard input has no extension to say so
        return array::open_npy_input(std::move(input), options);
    }
    return open_input(std::move(input), options);
}

}  // namespace pointcl::io::text
