#include <array>
#include <vector>

#include "io/mesh/mesh_text.hpp"
#include "io/mesh/readers.hpp"
#include "io/table/columns.hpp"

namespace pointcl::io::mesh {
namespace {

constexpr std::size_t title_size = 80;
constexpr std::size_t header_size = title_size + 4;
constexpr std::size_t facet_size = 50;

/// Many binary files begin with "solid" too. Their size gives them away, or if that is wrong, a zero byte
/// after the title.
bool is_binary(InputFile& input) {
    const std::string_view start = input.peek(header_size + 4 * facet_size);
    if (start.size() < header_size) return start.find(std::string_view("\0\0", 2)) != std::string_view::npos;
    const std::uint64_t count = load_value<std::uint32_t>(&start[title_size]);
    if (input.remaining() == header_size + count * facet_size) return true;
    const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    return !is_utf16 && start.find('\0', title_size) != std::string_view::npos;
}

void read_binary(InputFile& input, Builder& mesh) {
    std::uint64_t count = load_value<std::uint32_t>(&input.take(header_size)[title_size]);
    // A program that writes to a pipe cannot go back to fill in the count.
    if (count == 0 && input.remaining().value_or(1) % facet_size == 0)
        count = *input.remaining() / facet_size;
    input.require_room(count, facet_size, "triangles");
    if (input.remaining()) mesh.reserve(3 * count, count);
    mesh.note_float32();
    for (std::uint64_t row = 0; row < count; ++row) {
        using Floats = std::array<float, 3>;
        const auto facet = load_value<std::array<Floats, 4>>(input.take(facet_size).data());
        const Place place{"triangle", row};
        const std::int64_t first = mesh.vertex_count();
        for (const Floats& vertex : std::span(facet).subspan(1)) {  // after the normal
            mesh.add_vertex({vertex[0], vertex[1], vertex[2]}, place);
        }
        mesh.add_face(std::array{first, first + 1, first + 2}, place);
    }
    if (input.peek(facet_size).size() < facet_size) return;
    mesh.warn(fmt::format(
        "the file goes on beyond the {} triangles that its header counts, and the rest is not read", count));
}

/// Normals are not read, since they are often zero or NaN, and the corners' order says the same.
void read_text(InputFile& input, Builder& mesh) {
    input.start_text();
    MeshText text(input);
    std::vector<std::int64_t> corners;
    bool in_solid = false;
    const auto end_facet = [&] {
        if (corners.size() < 3) {
            fail(ErrorCode::invalid_data, "line {}: a facet has {} vertices, not 3", text.line(),
                 corners.size());
        }
        mesh.add_face(corners, text.place());
        corners.clear();
    };
    while (text.next_line()) {
        for (auto word = text.word(); !word.empty(); word = text.word()) {
            if (is_keyword(word, "vertex")) {
                corners.push_back(mesh.vertex_count());
                mesh.add_vertex(text.vertex(), text.place());
            } else if (is_keyword(word, "normal")) {
                for (int axis = 0; axis < 3; ++axis) text.word();
            } else if (is_keyword(word, "endloop") || is_keyword(word, "endfacet") ||
                       is_keyword(word, "facet")) {
                if (!corners.empty()) end_facet();
                in_solid = true;
            } else if (is_keyword(word.substr(0, 5), "solid") || is_keyword(word.substr(0, 8), "endsolid")) {
                if (!corners.empty()) end_facet();
                in_solid = is_keyword(word.substr(0, 5), "solid");
                break;  // the rest is a name
            } else if (is_keyword(word, "color")) {
                break;
            } else if (!is_keyword(word, "outer") && !is_keyword(word, "loop") && word != "\x1A") {
                fail(ErrorCode::invalid_data, "line {}: '{}' does not belong in an STL file", text.line(),
                     excerpt(word));
            }
        }
    }
    if (!in_solid && corners.empty()) return;
    fail(ErrorCode::invalid_data, "the file is cut short: it ends at line {} without 'endsolid'",
         text.line());
}

}  // namespace

void read_stl(InputFile& input, Builder& mesh) {
    if (is_binary(input)) return read_binary(input, mesh);
    read_text(input, mesh);
}

}  // namespace pointcl::io::mesh
