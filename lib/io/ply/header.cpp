#include "io/ply/header.hpp"

#include "io/lower_case.hpp"
#include "io/ply/ply.hpp"
#include "io/table/words.hpp"

namespace pointcl::io::ply {
namespace {

using NamedType = std::pair<std::string_view, DataType>;

/// Each type is also known by our own name for it. The last three are not standard, but are met.
constexpr std::array<NamedType, 11> type_names{{{"char", DataType::int8},
                                                {"uchar", DataType::uint8},
                                                {"short", DataType::int16},
                                                {"ushort", DataType::uint16},
                                                {"int", DataType::int32},
                                                {"uint", DataType::uint32},
                                                {"float", DataType::float32},
                                                {"double", DataType::float64},
                                                {"bool", DataType::uint8},
                                                {"int64", DataType::int64},
                                                {"uint64", DataType::uint64}}};

DataType parse_type(std::string_view word, const Line& line) {
    const std::string name = lower_case(std::string(word));
    for (const auto& [classic, type] : type_names) {
        if (name == classic || name == name_of(type)) return type;
    }
    fail(ErrorCode::invalid_data, "line {}: unknown property type '{}'", line.number, excerpt(word));
}

Column parse_property(std::string_view text, const Line& line) {
    Column property;
    std::string_view type = take_word(text);
    if (type == "list") {
        property.length_type = parse_type(take_word(text), line);
        property.components = 0;
        type = take_word(text);
    }
    property.type = parse_type(type, line);
    property.name = trim(text);
    if (property.name.empty()) fail(ErrorCode::invalid_data, "line {}: a property has no name", line.number);
    return property;
}

void parse_format(std::string_view name, const Line& line, Header& header) {
    header.ascii = name == "ascii";
    header.big_endian = name == "binary_big_endian";
    if (header.ascii || header.big_endian || name == "binary_little_endian") return;
    fail(ErrorCode::unsupported, "line {}: unknown PLY format '{}'", line.number, excerpt(name));
}

}  // namespace

std::string_view type_name(DataType type) {
    return std::ranges::find(type_names, type, &NamedType::second)->first;
}

std::size_t least_row_size(const Element& element, bool ascii) {
    std::size_t size = 0;
    for (const Column& property : element.properties) {
        size += ascii ? 2 * property.components : size_of(property.length_type.value_or(property.type));
    }
    return ascii && size > 0 ? size - 1 : size;
}

Header read_header(InputFile& input) {
    input.start_text();
    if (lower_case(std::string(trim(input.take_header_line().text))) != "ply") {
        fail(ErrorCode::invalid_data, "not a PLY file: its first line is not 'ply'");
    }
    Header header;
    bool has_format = false;
    while (true) {
        const Line line = input.take_header_line();
        std::string_view text = line.text;
        const std::string keyword = lower_case(std::string(take_word(text)));
        if (keyword == "end_header") break;
        if (keyword == "comment" || keyword == "obj_info") {
            if (trim(text) == signature || header.crs.add(text)) continue;
            header.comments.push_back(keyword + std::string(text));
        } else if (keyword == "format") {
            parse_format(take_word(text), line, header);
            has_format = true;
        } else if (keyword == "element") {
            const std::string name(take_word(text));
            header.elements.push_back(
                {name, require_number<std::uint64_t>(trim(text), line.number, "count")});
        } else if (keyword == "property" && !header.elements.empty()) {
            header.elements.back().properties.push_back(parse_property(text, line));
        } else if (!keyword.starts_with('#')) {
            fail(ErrorCode::invalid_data, "line {}: '{}' does not belong in a PLY header{}", line.number,
                 excerpt(line.text), input.peek(1).empty() ? "; the file is cut short" : "");
        }
    }
    if (!has_format) fail(ErrorCode::invalid_data, "the header has no 'format' line");
    return header;
}

}  // namespace pointcl::io::ply
