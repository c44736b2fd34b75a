#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/table/columns.hpp"
#include "io/table/crs_comment.hpp"
#include "io/table/input_file.hpp"

namespace pointcl::io::ply {

struct Element {
    std::string name;
    std::uint64_t count = 0;
    Columns properties;
};

struct Header {
    bool ascii = false;
    bool big_endian = false;
    std::vector<Element> elements;
    std::vector<std::string> comments;
    CrsComments crs;
};

Header read_header(InputFile& input);

/// The fewest bytes that a row can take. In text, that is a digit and a blank for each value.
std::size_t least_row_size(const Element& element, bool ascii);

/// PLY's classic name for a type of up to 32 bits, or for float64.
std::string_view type_name(DataType type);

}  // namespace pointcl::io::ply
