#pragma once

#include <span>

#include <pointcl/io.hpp>

#include "io/table/columns.hpp"
#include "io/table/input_file.hpp"
#include "io/text/cells.hpp"

namespace pointcl::io::text {

/// How a file's rows are to be read.
struct Layout {
    char delimiter = blanks;
    NumberStyle style;
    std::size_t preamble_lines = 0;
    std::string header;  ///< The whole line, which files that were joined repeat; empty if there is none.
    Columns columns;     ///< One for each cell; those that are skipped have no components.
    std::array<std::size_t, 3> axes{};
    bool ends_in_text = false;  ///< The last column is text, which blanks may split into any number of cells.
    bool degrees = false;
};

void require_closed_quotes(const Line& line);

/// Works the layout out from a file's first lines, or throws where they leave it in doubt.
Layout find_layout(std::span<const Line> lines, const ReadOptions& options);

}  // namespace pointcl::io::text
