#include "io/pose/pose_text.hpp"

#include "io/leica/numbers.hpp"
#include "io/text/dialect.hpp"

namespace pointcl::io {
namespace {

constexpr std::size_t max_pose_bytes = 1 << 16;

/// Without what NumPy or MATLAB put around the numbers of a matrix, such as "T = [1 0 0 5; ...]". Round
/// brackets elsewhere stay: spreadsheets write negative numbers so.
std::string bare(std::string_view line) {
    if (text::comment_text(line)) return std::string(line);
    const std::size_t bracket = line.find('[');
    const bool is_matrix = bracket != std::string_view::npos;
    if (is_matrix && (trim(line.substr(0, bracket)).ends_with('=') || line.starts_with("array(")))
        line.remove_prefix(bracket);
    if (line.ends_with("])")) line.remove_suffix(1);
    std::string rest(line);
    std::ranges::replace_if(
        rest, [&](char letter) { return letter == '[' || letter == ']' || (is_matrix && letter == ';'); },
        ' ');
    return rest;
}

std::vector<double> read_row(const Line& line, const text::Cells& cells, const leica::Numbers& numbers,
                             const Heading& heading) {
    std::vector<double> row;
    for (std::size_t column = 0; column < cells.size(); ++column) {
        if (heading.is_aside(column, cells.size())) continue;
        if (!(std::abs(row.emplace_back(numbers.require(line, cells[column]))) <= 1e18))
            fail(ErrorCode::invalid_data, "line {}: a pose cannot hold '{}'", line.number,
                 excerpt(cells[column]));
    }
    return row;
}

}  // namespace

PoseText read_pose_text(const std::filesystem::path& path, const Warn& warn) {
    InputFile input(path);
    input.start_text();
    if (input.peek(max_pose_bytes + 1).size() > max_pose_bytes)
        fail(ErrorCode::unsupported, "it is longer than a pose file's limit of {} bytes", max_pose_bytes);
    std::vector<Line> lines = input.sample_lines(max_pose_bytes);
    std::vector<std::string> texts(lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
        texts[i] = bare(lines[i].text);
        lines[i].text = trim(texts[i]);
        while (lines[i].text.ends_with(';')) lines[i].text.remove_suffix(1);
    }

    const leica::Numbers numbers(lines, warn);
    PoseText found;
    text::Cells cells;
    for (const Line& line : lines) {
        numbers.split(line, cells);
        const auto comment = text::comment_text(line.text);
        const bool is_heading =
            !cells.empty() && !text::is_number(cells[0]) && !text::looks_like_point(cells);
        if (found.rows.empty() && (comment || is_heading)) {
            Heading heading(comment.value_or(line.text), comment.has_value());
            if (heading.names_parts() || !found.heading.names_parts()) found.heading = std::move(heading);
        } else if (!cells.empty()) {
            found.rows.push_back(read_row(line, cells, numbers, found.heading));
        }
    }
    return found;
}

}  // namespace pointcl::io
