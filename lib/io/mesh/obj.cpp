#include <array>
#include <vector>

#include "io/mesh/mesh_text.hpp"
#include "io/mesh/readers.hpp"

namespace pointcl::io::mesh {
namespace {

/// Statements that add no surface.
bool is_ignored(std::string_view keyword) {
    constexpr auto ignored = std::to_array<std::string_view>(
        {"vt",     "vn",     "vp",     "vc", "g",      "o",   "s",    "l",     "p",    "usemtl",
         "mtllib", "usemap", "maplib", "mg", "cstype", "deg", "curv", "curv2", "parm", "end"});
    return std::ranges::any_of(ignored, [&](std::string_view known) { return is_keyword(keyword, known); });
}

/// Whether a final backslash belongs to a name such as `C:\models\`, and so continues nothing.
bool ends_in_folder(std::string_view line) {
    if (!line.ends_with('\\') || !is_ignored(take_word(line))) return false;
    const char before = line[line.size() - 2];
    return !is_blank(before) && !is_digit(before);
}

/// A corner is `v`, `v/vt`, `v//vn` or `v/vt/vn`, counted from 1, or backwards from the latest vertex.
std::int64_t row_of_corner(std::string_view corner, std::int64_t vertex_count, std::uint64_t line) {
    const std::string_view number = corner.substr(0, corner.find('/', 1));
    const auto index = require_number<std::int64_t>(number, line, "vertex index");
    if (index > 0) return index - 1;
    if (index == 0)
        fail(ErrorCode::invalid_data, "line {}: vertex index 0 is out of range: OBJ counts from 1", line);
    if (index >= -vertex_count) return vertex_count + index;
    fail(ErrorCode::invalid_data, "line {}: vertex index {} is out of range: {} vertices come before it",
         line, index, vertex_count);
}

/// Skipping a mistyped vertex would shift every later index.
void refuse_if_mistyped(std::string_view keyword, std::uint64_t line) {
    const auto is_letter = [](char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; };
    const auto first = std::ranges::find_if(keyword, is_letter);
    const std::string_view letters(first, std::find_if_not(first, keyword.end(), is_letter));
    if (!is_keyword(letters, "v") && !is_keyword(letters, "f")) return;
    fail(ErrorCode::invalid_data, "line {}: in '{}', only spaces or tabs may stand around the '{}'", line,
         excerpt(keyword), letters);
}

}  // namespace

void read_obj(InputFile& input, Builder& mesh) {
    input.start_text();
    mesh.count_from(1);
    MeshText text(input);
    std::vector<std::int64_t> corners;
    std::uint64_t unknown_lines = 0;
    std::string first_unknown;
    while (text.next_line()) {
        if (!ends_in_folder(text.rest())) text.join_continued_lines();
        const std::string_view keyword = text.word();
        if (is_keyword(keyword, "v")) {
            mesh.add_vertex(text.vertex(), text.place());
        } else if (is_keyword(keyword, "f") || is_keyword(keyword, "fo")) {
            corners.clear();
            for (auto corner = text.word(); !corner.empty(); corner = text.word()) {
                corners.push_back(row_of_corner(corner, mesh.vertex_count(), text.line()));
            }
            mesh.add_face(corners, text.place());
        } else if (!is_ignored(keyword)) {
            refuse_if_mistyped(keyword, text.line());
            if (unknown_lines++ == 0)
                first_unknown = fmt::format("line {}: '{}'", text.line(), excerpt(keyword));
        }
    }
    if (unknown_lines == 0) return;
    mesh.warn(fmt::format("{} is not a statement of a polygon mesh, and is skipped ({} in all)",
                          first_unknown, unknown_lines));
}

}  // namespace pointcl::io::mesh
