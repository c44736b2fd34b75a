#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/table/input_file.hpp"

namespace pointcl::io::text {

/// What comes before the points: titles, comments, a header and a row of units.
struct Preamble {
    std::size_t lines = 0;
    std::optional<Line> header;
    std::vector<std::string> headings;
};

/// `width` is the usual number of cells in a row, or 0 if no line looks like a point.
Preamble find_preamble(std::span<const Line> lines, char delimiter, std::size_t width);

}  // namespace pointcl::io::text
