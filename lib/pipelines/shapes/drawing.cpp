// A pen's strokes as paths in space and time.

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include <fmt/core.h>

#include "core/boxes.hpp"
#include "core/vectors.hpp"
#include "io/file_name.hpp"
#include "io/lower_case.hpp"
#include "io/small_text.hpp"
#include "pipelines/shapes/sample.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;
using Names = std::vector<std::string>;

/// "x" of "X (mm)", and "stroke" of "Stroke_ID".
std::string first_word(const std::string& heading) {
    const std::string text = io::lower_case(heading);
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
    const std::size_t start = std::min(text.find_first_of(letters), text.size());
    return text.substr(start, text.find_first_not_of(letters, start) - start);
}

/// The point readers take the strokes' column as z. Empty unless x, y and stroke are each named once.
Names as_axes(Names headings) {
    for (std::string& heading : headings) {
        const std::string word = first_word(heading);
        heading = word == "x" || word == "y" ? word : word.starts_with("stroke") ? "z" : "_";
    }
    const auto is_named = [&](const char* axis) { return std::ranges::count(headings, axis) == 1; };
    return is_named("x") && is_named("y") && is_named("z") ? headings : Names{};
}

Names cells_of(const std::string& line) {
    const std::size_t mark = line.find_first_of(",;\t|");
    const bool has_blanks = mark == std::string::npos;
    Names cells;
    std::istringstream text(line);
    for (std::string cell; std::getline(text, cell, has_blanks ? ' ' : line[mark]);) {
        const bool is_word = !first_word(cell).empty() && !cell.starts_with('(') && !cell.starts_with('[');
        if (is_word || !has_blanks) cells.push_back(cell);
    }
    return cells;
}

Names named_columns(const SampleFile& file) {
    if (const Names& given = file.run.job.read.columns; !given.empty()) return as_axes(given);
    constexpr std::array text_formats{"csv", "tsv", "txt", "xyz", "asc"};
    constexpr std::size_t most_bytes = 16 << 20, most_lines = 64;
    std::error_code error;
    if (std::ranges::count(text_formats, file.format()) == 0 || file_size(file.path(), error) > most_bytes)
        return {};
    std::string text = io::FileName(file.path(), io::Access::read).in_errors([&] {
        return io::detail::read_small_text(file.path(), most_bytes);
    });
    std::ranges::replace(text, '\r', '\n');
    std::istringstream lines(text);
    std::string line;
    for (std::size_t i = 0; i < most_lines && std::getline(lines, line); ++i) {
        const Names cells = cells_of(line);
        if (Names names = as_axes(cells); !names.empty()) return names;
        if (cells.size() == 2 && !as_axes({cells[0], cells[1], "stroke"}).empty())
            file.refuse("it has x and y, but no column 'stroke' with each stroke's number");
    }
    return {};
}

/// x, y and the stroke's number.
Cloud pen_rows(const SampleFile& file) {
    io::ReadOptions options = file.read_options();
    if (Names names = named_columns(file); !names.empty()) options.columns = std::move(names);
    if (file.format() != "npy" || !options.columns.empty()) return file.read_points(options);
    const auto [shape, values] = io::read_npy(file.path(), options);
    if (shape.size() != 2 || shape[1] < 2)
        file.refuse("a drawing is an array of rows: x, y and, if there are several strokes, their number");
    Cloud rows;
    for (std::size_t at = 0; at < values.size(); at += shape[1])
        rows.xyz.insert(rows.xyz.end(), {values[at], values[at + 1], shape[1] > 2 ? values[at + 2] : 0});
    return rows;
}

/// A row that is not finite lifts the pen too.
Drawing strokes_of(const SampleFile& file, const PointView& rows) {
    Drawing drawing;
    std::set<double> numbers;
    double number = 0;
    bool is_down = false;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        const auto [x, y, own] = rows[row];
        const bool was_down = std::exchange(is_down, std::isfinite(x + y + own));
        if (!is_down) continue;
        const bool is_next = drawing.empty() || own != number;
        if (is_next && !numbers.insert(own).second) {
            file.refuse(
                fmt::format("position {} goes back to stroke {}; the third column must be the stroke's "
                            "number, and the rows in the order of the pen",
                            row + 1, own));
        }
        if (is_next || !was_down) drawing.emplace_back();
        drawing.back().push_back({x, y, 0});
        number = own;
    }
    constexpr std::size_t most_dots = 16;
    if (numbers.size() > most_dots &&
        std::ranges::all_of(drawing, [](auto& line) { return line.size() == 1; }))
        file.refuse(
            "each row has a stroke of its own; the third column must be the stroke's number, not a time");
    return drawing;
}

}  // namespace

bool names_strokes(const SampleFile& file) {
    return !named_columns(file).empty();
}

Drawing read_drawing(const SampleFile& file) {
    Cloud rows = pen_rows(file);
    Drawing drawing = strokes_of(file, rows.points());
    if (file.rows) *file.rows = std::move(rows);
    if (drawing.empty()) file.refuse("it has no position of the pen");

    // Time is the distance that the pen has moved, in the air too, so the tablet's rate does not matter.
    Box box = no_box;
    double time = 0;
    Vector3 last = drawing.front().front();
    for (Polyline& line : drawing) {
        for (Vector3& position : line) {
            time += length(position - last);
            last = position;
            position[2] = time;
            grow(box, position);
        }
    }
    if (!std::isfinite(time)) file.refuse("its coordinates are too large");
    const auto shrunk = [](double offset, double extent) { return extent > 0 ? offset / extent : 0; };
    const double width = std::max(side(box, 0), side(box, 1));
    for (Polyline& line : drawing) {
        for (Vector3& position : line) {
            const auto [x, y, t] = position - 0.5 * (box.min + box.max);
            position = {shrunk(x, width), shrunk(y, width), shrunk(t, time)};
        }
    }
    return drawing;
}

}  // namespace pointcl::survey
