#include "io/text/layout.hpp"

#include "io/text/axis_names.hpp"
#include "io/text/dialect.hpp"
#include "io/text/preamble.hpp"

namespace pointcl::io::text {
namespace {

using Axes = std::array<std::size_t, 3>;

constexpr std::string_view advice = "name the columns with --columns, such as x,y,z or _,y,x,z";

/// What the sample shows of one column.
struct Survey {
    std::size_t numbers = 0;
    std::size_t texts = 0;
    bool whole = true;  ///< All its numbers are integers.
    bool rising = true;
    bool varies = false;
    bool beyond_float64 = false;  ///< It has integers that float64 would round.
    bool fits_int64 = true;
    double last = -1;

    void add(std::string_view cell, NumberStyle style) {
        const std::optional<double> value = parse_cell(cell, style);
        fits_int64 = fits_int64 && parse_number<std::int64_t>(cell);
        if (!value) {
            texts += is_missing(cell) ? 0 : 1;
            return;
        }
        ++numbers;
        whole = whole && std::ranges::all_of(cell.substr(cell[0] == '-' ? 1 : 0), is_digit) &&
                (parse_number<std::int64_t>(cell) || parse_number<std::uint64_t>(cell));
        varies = varies || (numbers > 1 && *value != last);
        rising = rising && *value > last;
        beyond_float64 = beyond_float64 || std::abs(*value) >= 0x1p53;
        last = *value;
    }

    [[nodiscard]] bool is_text() const { return texts > numbers; }
    [[nodiscard]] bool is_numeric() const { return numbers > 0 && !is_text(); }

    [[nodiscard]] DataType type(std::size_t rows) const {
        if (!whole || !beyond_float64 || numbers < rows) return DataType::float64;
        return fits_int64 ? DataType::int64 : DataType::uint64;
    }
};

std::vector<Line> point_rows(std::span<const Line> lines, char delimiter) {
    std::vector<Line> rows;
    Cells cells;
    for (const Line& line : lines) {
        split_cells(line.text, delimiter, cells);
        if (!comment_text(line.text) && looks_like_point(cells)) rows.push_back(line);
    }
    return rows;
}

/// The median number of cells, so that an odd row is the one that gets blamed.
std::size_t usual_width(const std::vector<Line>& rows, char delimiter) {
    std::vector<std::size_t> widths;
    Cells cells;
    for (const Line& row : rows) {
        split_cells(row.text, delimiter, cells);
        widths.push_back(cells.size());
    }
    std::ranges::sort(widths);
    return widths.empty() ? 0 : widths[(widths.size() - 1) / 2];
}

std::vector<Survey> survey_columns(const std::vector<Line>& rows, const Layout& layout, std::size_t width) {
    std::vector<Survey> surveys(width);
    Cells cells;
    for (const Line& row : rows) {
        split_cells(row.text, layout.delimiter, cells);
        for (std::size_t i = 0; i < std::min(width, cells.size()); ++i)
            surveys[i].add(cells[i], layout.style);
    }
    return surveys;
}

/// Without headings, x, y and z are the first three columns of numbers.
Axes guess_axes(const std::vector<Survey>& surveys, const Line& first, const Warn& warn) {
    std::vector<std::size_t> numeric;
    for (std::size_t i = 0; i < surveys.size(); ++i) {
        if (surveys[i].is_numeric()) numeric.push_back(i);
    }
    if (numeric.size() < 3 || numeric[2] - numeric[0] != 2) {
        fail(ErrorCode::invalid_data,
             "line {}: '{}' has no three adjacent columns of numbers in one style; {}", first.number,
             excerpt(first.text), advice);
    }
    const Survey& leading = surveys[numeric[0]];
    // Control points and repeated shots put point numbers out of order. Whole x and y may be a raster's.
    const int fractional = !surveys[numeric[1]].whole + !surveys[numeric[2]].whole;
    if (numeric.size() > 3 && leading.whole && leading.varies && fractional >= (leading.rising ? 1 : 2)) {
        fail(ErrorCode::invalid_data, "line {}: column {} of '{}' may be a point number or x; {}",
             first.number, numeric[0] + 1, excerpt(first.text), advice);
    }
    if (numeric[0] > 0 && surveys[0].is_text()) {
        warn(fmt::format("columns {} to {} are read as x, y and z; if that is wrong, {}", numeric[0] + 1,
                         numeric[2] + 1, advice));
    }
    return {numeric[0], numeric[1], numeric[2]};
}

/// Refuses headings that cannot be matched with the cells one to one.
void check_header(const Preamble& preamble, const NamedAxes& named, const std::vector<Survey>& surveys,
                  char delimiter) {
    const auto refuse = [&](const std::string& cause) {
        fail(ErrorCode::invalid_data, "line {}: the header '{}' {}; {}", preamble.header->number,
             excerpt(preamble.header->text), cause, advice);
    };
    const std::vector<std::string>& headings = preamble.headings;
    if (named.rival) refuse(fmt::format("names an axis twice, with '{}'", excerpt(headings[*named.rival])));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!named.columns[axis]) refuse(fmt::format("names no column for {}", axis_names[axis]));
    }
    const std::size_t last_axis = **std::ranges::max_element(named.columns);
    const bool unnamed_numbers = surveys.size() > headings.size() && surveys[headings.size()].is_numeric() &&
                                 !(delimiter == blanks && surveys[headings.size() - 1].is_text());
    const bool may_be_shifted = delimiter == blanks && headings.size() > surveys.size() && last_axis > 2;
    if (unnamed_numbers || may_be_shifted || last_axis >= surveys.size()) {
        refuse(fmt::format("has {} names, but the rows have {} cells", headings.size(), surveys.size()));
    }
}

Axes choose_axes(const Preamble& preamble, const std::vector<Survey>& surveys, const std::vector<Line>& rows,
                 const ReadOptions& options, Layout& layout) {
    NamedAxes named = find_named_axes(options.columns.empty() ? preamble.headings : options.columns);
    if (!options.columns.empty()) {
        check_column_names(options.columns, surveys.size());
    } else if (named.found() > 0) {
        check_header(preamble, named, surveys, layout.delimiter);
    } else if (rows.empty()) {
        return {0, 1, 2};
    } else {
        const Axes axes = guess_axes(surveys, rows[0], options.warn);
        if (preamble.header) {
            options.warn(fmt::format("line {} names no axes, so '{}', '{}' and '{}' are read as x, y and z",
                                     preamble.header->number, excerpt(preamble.headings.at(axes[0])),
                                     excerpt(preamble.headings.at(axes[1])),
                                     excerpt(preamble.headings.at(axes[2]))));
        }
        return axes;
    }
    layout.degrees = named.degrees;
    return {*named.columns[0], *named.columns[1], *named.columns[2]};
}

void choose_columns(std::vector<std::string> names, const std::vector<Survey>& surveys, std::size_t rows,
                    const ReadOptions& options, Layout& layout) {
    const std::size_t named = std::max(names.size(), options.columns.size());
    // A header may name last columns that most rows leave out.
    names.resize(std::max(named, surveys.size()));
    std::ranges::copy(options.columns, names.begin());
    layout.columns.assign(names.size(), {.name = std::string(skipped_name), .components = 0});
    for (std::size_t axis = 0; axis < 3; ++axis) {
        layout.columns[layout.axes[axis]] = {std::string(axis_names[axis])};
    }
    UniqueNames unique;
    for (std::size_t i = 0; i < names.size() && !layout.ends_in_text; ++i) {
        if (layout.columns[i].components > 0) continue;
        const Survey survey = i < surveys.size() ? surveys[i] : Survey{};
        layout.ends_in_text = layout.delimiter == blanks && survey.is_text() && i + 1 >= named &&
                              i > std::ranges::max(layout.axes);
        if (names[i] == skipped_name || (names[i].empty() && survey.numbers + survey.texts == 0)) continue;
        const std::string name = names[i].empty() ? default_column_name(i) : names[i];
        if (i < surveys.size() && !survey.is_text()) {
            layout.columns[i] = {unique.claim(name), survey.type(rows)};
        } else if (!options.coordinates_only) {
            options.warn(fmt::format("'{}' {}, and is not read", excerpt(name),
                                     survey.is_text() ? "holds text" : "is absent from most rows"));
        }
    }
    if (layout.delimiter == blanks) layout.columns.resize(surveys.size());
}

/// Text with no row that looks like a point is an empty cloud only if it is all comments, or has a header.
void require_empty_table(std::span<const Line> lines, const Preamble& preamble) {
    if (preamble.header) return;
    for (const Line& line : lines) {
        if (comment_text(line.text)) continue;
        fail(ErrorCode::invalid_data,
             "line {}: '{}' is not a point, and none of the first {} lines has 3 numbers", line.number,
             excerpt(line.text), lines.size());
    }
}

/// Where no row shows the delimiter, the header does.
char header_delimiter(const Preamble& preamble) {
    const std::size_t at = preamble.header ? preamble.header->text.find_first_of(";\t|,") : std::string::npos;
    return at == std::string::npos ? blanks : preamble.header->text[at];
}

}  // namespace

void require_closed_quotes(const Line& line) {
    if (ends_inside_quotes(line.text))
        fail(ErrorCode::invalid_data, "line {}: a quote is never closed", line.number);
}

Layout find_layout(std::span<const Line> lines, const ReadOptions& options) {
    for (const Line& line : lines) require_closed_quotes(line);
    Layout layout{.delimiter = find_delimiter(lines)};
    std::size_t width = usual_width(point_rows(lines, layout.delimiter), layout.delimiter);
    require_few_values(width);
    Preamble preamble = find_preamble(lines, layout.delimiter, width);
    if (width == 0) {
        require_empty_table(lines, preamble);
        layout.delimiter = header_delimiter(preamble);
        preamble = find_preamble(lines, layout.delimiter, width);
    }
    layout.preamble_lines = preamble.lines;
    if (preamble.header) layout.header = preamble.header->text;

    const std::vector<Line> rows = point_rows(lines.subspan(preamble.lines), layout.delimiter);
    width = rows.empty() ? std::max({preamble.headings.size(), options.columns.size(), std::size_t{3}})
                         : usual_width(rows, layout.delimiter);
    require_few_values(width);
    layout.style = find_number_style(rows, layout.delimiter, options.warn);
    const std::vector<Survey> surveys = survey_columns(rows, layout, width);
    layout.axes = choose_axes(preamble, surveys, rows, options, layout);

    choose_columns(preamble.headings, surveys, rows.size(), options, layout);
    return layout;
}

}  // namespace pointcl::io::text
