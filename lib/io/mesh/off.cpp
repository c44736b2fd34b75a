#include <vector>

#include "core/vectors.hpp"
#include "io/lower_case.hpp"
#include "io/mesh/mesh_text.hpp"
#include "io/mesh/readers.hpp"

namespace pointcl::io::mesh {
namespace {

struct Header {
    bool homogeneous = false;
    std::uint64_t vertices = 0;
    std::uint64_t faces = 0;
};

/// The keyword is [ST][C][N][4][n]OFF. It may be missing, and the counts may be glued to it.
Header read_header(MeshText& text) {
    const auto next_count = [&](std::string_view meaning) {
        if (text.rest().empty() && !text.next_line()) {
            fail(ErrorCode::invalid_data, "the file is cut short inside its header");
        }
        return text.integer<std::uint64_t>(meaning);
    };
    Header header;
    text.next_line();
    const std::string first_line = lower_case(std::string(text.rest()));
    const std::size_t prefix_size = first_line.find_first_not_of("stcn4");
    if (prefix_size != std::string::npos && first_line.compare(prefix_size, 3, "off") == 0) {
        const std::string_view prefix = text.rest().substr(0, prefix_size);
        // Where the whole keyword is in lower case, its n stands for normals.
        const bool states_dimension = prefix.ends_with('n') && text.rest()[prefix_size] == 'O';
        text.rest().remove_prefix(prefix_size + 3);
        if (is_keyword(trim(text.rest()), "binary"))
            fail(ErrorCode::unsupported, "binary OFF is not supported");
        header.homogeneous = prefix.find('4') != std::string_view::npos;
        if (states_dimension && next_count("dimension") != 3) {
            fail(ErrorCode::unsupported, "line {}: the vertices must have 3 dimensions", text.line());
        }
    } else if (!first_line.empty() && !is_digit(first_line[0])) {
        fail(ErrorCode::invalid_data, "not an OFF file: line {} is '{}', not 'OFF' or the counts",
             text.line(), excerpt(text.rest()));
    }
    header.vertices = next_count("count of vertices");
    header.faces = next_count("count of faces");
    return header;
}

}  // namespace

void read_off(InputFile& input, Builder& mesh) {
    using namespace vectors;
    input.start_text();
    MeshText text(input);
    const Header header = read_header(text);
    input.require_room(header.vertices, 6, "vertices");
    input.require_room(header.faces, 2, "faces");
    if (input.remaining()) mesh.reserve(header.vertices, header.faces);

    // Normals, colours and texture coordinates follow on the same lines, and are not read.
    for (std::uint64_t row = 0; row < header.vertices; ++row) {
        text.next_row(row, header.vertices, "vertices");
        const Vector3 vertex = text.vertex();
        mesh.add_vertex(header.homogeneous ? 1 / text.coordinate() * vertex : vertex, text.place());
    }
    std::vector<std::int64_t> corners;
    for (std::uint64_t row = 0; row < header.faces; ++row) {
        text.next_row(row, header.faces, "faces");
        corners.clear();
        for (auto left = text.integer<std::uint32_t>("count of corners"); left > 0; --left) {
            corners.push_back(text.integer<std::int64_t>("vertex index"));
        }
        mesh.add_face(corners, text.place());
    }
    text.warn_of_further_lines(mesh);
}

}  // namespace pointcl::io::mesh
