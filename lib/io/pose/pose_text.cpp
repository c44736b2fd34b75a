#include "io/pose/pose_text.hpp"

#include "io/leica/numbers.hpp"
#include "io/lower_case.hpp"
#include "io/text/dialect.hpp"

namespace pointcl::io {
namespace {

constexpr std::size_t max_pose_bytes = 1 << 16;

std::string blanked(std::string_view text, std::string_view marks) {
    std::string rest(text);
    std::ranges::replace_if(
        rest, [&](char letter) { return marks.find(letter) != std::string_view::npos; }, ' ');
    return rest;
}

/// Without what NumPy or MATLAB put around the numbers of a matrix, such as "T = [1 0 0 5; ...]".
std::string bare(std::string_view line) {
    const std::size_t bracket = line.find('[');
    if (bracket == std::string_view::npos || text::comment_text(line)) return blanked(line, "]()");
    const bool has_prefix = trim(line.substr(0, bracket)).ends_with('=') || line.starts_with("array(");
    return blanked(line.substr(has_prefix ? bracket : 0), "[]();");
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
            found.names = split_words(lower_case(blanked(comment.value_or(line.text), ",;|\"")));
            found.names_are_comment = comment.has_value();
        } else if (!cells.empty()) {
            std::vector<double>& row = found.rows.emplace_back();
            for (const std::string_view cell : cells) {
                row.push_back(numbers.require(line, cell));
                if (!(std::abs(row.back()) <= 1e18))
                    fail(ErrorCode::invalid_data, "line {}: a pose cannot hold '{}'", line.number,
                         excerpt(cell));
            }
        }
    }
    return found;
}

}  // namespace pointcl::io
