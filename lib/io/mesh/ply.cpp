#include <array>
#include <vector>

#include "core/visit_type.hpp"
#include "io/lower_case.hpp"
#include "io/mesh/mesh_text.hpp"
#include "io/mesh/readers.hpp"
#include "io/ply/header.hpp"

namespace pointcl::io::mesh {
namespace {

using ply::Element;

/// As many as a line of text can hold.
constexpr std::size_t most_corners = max_line_bytes / 2;

/// Values in text. Coordinates keep all their digits, whatever type the header declares.
class TextValues {
public:
    explicit TextValues(InputFile& input) : text_(input) {}

    Place start_row(const Element& element, std::uint64_t row) {
        text_.next_row(row, element.count,
                       element.name == "vertex" ? "vertices" : "rows of faces or other elements");
        return text_.place();
    }
    double coordinate(DataType /*type*/) { return text_.coordinate(); }
    std::int64_t integer(DataType /*type*/, std::string_view meaning) {
        return text_.integer<std::int64_t>(meaning);
    }
    void skip(const Column& property) {
        // Some writers declare a last list and never write it.
        if (property.length_type && text_.rest().empty()) return;
        for (auto left = property.length_type ? text_.integer<std::uint32_t>("length of a list") : 1;
             left > 0; --left) {
            if (!text_.word().empty()) continue;
            fail(ErrorCode::invalid_data, "line {} ends before its {}", text_.line(), excerpt(property.name));
        }
    }
    void finish(const Builder& mesh) { text_.warn_of_further_lines(mesh); }

private:
    MeshText text_;
};

class BinaryValues {
public:
    BinaryValues(InputFile& input, bool big_endian) : input_(input), big_endian_(big_endian) {}

    Place start_row(const Element& element, std::uint64_t row) {
        place_ = {element.name == "vertex" ? "vertex" : element.name == "face" ? "face" : "row", row};
        return place_;
    }
    double coordinate(DataType type) {
        return visit_type(type, [&](auto zero) {
            return static_cast<double>(
                load_value<decltype(zero)>(input_.take(sizeof(zero)).data(), big_endian_));
        });
    }
    std::int64_t integer(DataType type, std::string_view meaning) {
        const double value = coordinate(type);
        if (std::abs(value) < 0x1p53 && value == std::trunc(value)) return static_cast<std::int64_t>(value);
        fail(ErrorCode::invalid_data, "{} {}: {} is not a valid {}", place_.unit, place_.number, value,
             meaning);
    }
    void skip(const Column& property);
    void finish(const Builder& mesh) {
        if (input_.peek(4).size() < 4) return;  // some writers end with a line break
        mesh.warn("the file goes on beyond what its header counts, and the rest is not read");
    }

private:
    InputFile& input_;
    bool big_endian_;
    Place place_;
};

std::uint64_t list_length(auto& values, const Column& list, Place place) {
    const std::int64_t length = values.integer(*list.length_type, "length of a list");
    if (length >= 0 && length <= UINT32_MAX) return length;
    fail(ErrorCode::invalid_data, "{} {}: list '{}' has a length of {}", place.unit, place.number,
         excerpt(list.name), length);
}

void BinaryValues::skip(const Column& property) {
    input_.skip((property.length_type ? list_length(*this, property, place_) : 1) * size_of(property.type));
}

void read_vertices(auto& values, const Element& element, Builder& mesh) {
    const std::array<std::size_t, 3> axes = find_axes(element.properties);
    for (std::uint64_t row = 0; row < element.count; ++row) {
        const Place place = values.start_row(element, row);
        Vector3 vertex{};
        for (std::size_t i = 0; i < element.properties.size(); ++i) {
            if (const auto axis = std::ranges::find(axes, i); axis != axes.end()) {
                vertex[axis - axes.begin()] = values.coordinate(element.properties[i].type);
            } else {
                values.skip(element.properties[i]);
            }
        }
        mesh.add_vertex(vertex, place);
    }
}

const Column& corner_list(const Element& element) {
    for (const std::string_view name : {"vertex_indices", "vertex_index"}) {
        const std::optional<std::size_t> index = find_column(element.properties, name);
        if (index && element.properties[*index].length_type) return element.properties[*index];
    }
    fail(ErrorCode::invalid_data, "element '{}' has no list named vertex_indices or vertex_index",
         element.name);
}

void read_faces(auto& values, const Element& element, Builder& mesh) {
    const Column& list = corner_list(element);
    std::vector<std::int64_t> corners;
    const auto read_polygon = [&](Place place) {
        const std::uint64_t length = list_length(values, list, place);
        if (length > most_corners) {
            fail(ErrorCode::unsupported, "{} {}: a face has {} corners, but the limit is {}", place.unit,
                 place.number, length, most_corners);
        }
        corners.clear();
        while (corners.size() < length) corners.push_back(values.integer(list.type, "vertex index"));
        mesh.add_face(corners, place);
    };
    // In a strip every second triangle runs backwards, and -1 starts a new one.
    const auto read_strips = [&](Place place) {
        std::array<std::int64_t, 3> last{};
        std::uint64_t in_strip = 0;
        for (std::uint64_t left = list_length(values, list, place); left > 0; --left) {
            last = {last[1], last[2], values.integer(list.type, "vertex index")};
            in_strip = last[2] == -1 ? 0 : in_strip + 1;
            if (in_strip >= 3)
                mesh.add_face(in_strip % 2 == 1 ? last : std::array{last[1], last[0], last[2]}, place);
        }
    };
    const bool has_strips = element.name == "tristrips";
    for (std::uint64_t row = 0; row < element.count; ++row) {
        const Place place = values.start_row(element, row);
        for (const Column& property : element.properties) {
            if (&property != &list) {
                values.skip(property);
            } else if (has_strips) {
                read_strips(place);
            } else {
                read_polygon(place);
            }
        }
    }
}

bool holds_faces(const Element& element) {
    return element.count > 0 && (element.name == "face" || element.name == "tristrips");
}

void read_elements(auto values, const ply::Header& header, Builder& mesh) {
    for (const Element& element : header.elements) {
        if (element.name == "vertex") {
            read_vertices(values, element, mesh);
        } else if (holds_faces(element)) {
            read_faces(values, element, mesh);
        } else {
            for (std::uint64_t row = 0; row < element.count && !element.properties.empty(); ++row) {
                values.start_row(element, row);
                for (const Column& property : element.properties) values.skip(property);
            }
        }
    }
    values.finish(mesh);
}

}  // namespace

bool ply_has_faces(InputFile& input) {
    ply::Header header = ply::read_header(input);
    for (Element& element : header.elements) element.name = lower_case(element.name);
    return std::ranges::any_of(header.elements, holds_faces);
}

void read_ply(InputFile& input, Builder& mesh) {
    ply::Header header = ply::read_header(input);
    std::uint64_t vertices = 0;
    std::uint64_t faces = 0;
    for (Element& element : header.elements) {
        element.name = lower_case(element.name);
        input.require_room(element.count, ply::least_row_size(element, header.ascii),
                           excerpt(element.name) + " rows");
        if (holds_faces(element)) {
            corner_list(element);
            faces = element.count;
        }
        if (element.name != "vertex") continue;
        vertices = element.count;
        for (const std::size_t axis : find_axes(element.properties)) {
            if (!header.ascii && element.properties[axis].type == DataType::float32) mesh.note_float32();
        }
    }
    if (faces == 0) fail(ErrorCode::invalid_data, "the file holds no triangles, only {} points", vertices);
    if (const auto bytes = input.remaining()) mesh.reserve(vertices, std::min(faces, *bytes / 4));
    if (header.ascii) return read_elements(TextValues(input), header, mesh);
    read_elements(BinaryValues(input, header.big_endian), header, mesh);
}

}  // namespace pointcl::io::mesh
