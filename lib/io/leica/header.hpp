#pragma once

#include <pointcl/pose.hpp>

#include "io/leica/numbers.hpp"

namespace pointcl::io::leica {

/// What stands above the points of one scan.
struct Header {
    std::uint64_t line = 0;
    std::uint64_t count = 0;  ///< Of the lines that follow, which in PTX includes the missing returns.
    std::uint64_t rows = 1;   ///< Of a PTX grid, which is stored column after column.
    Pose pose;
};

/// Takes the one line of a PTS header, or the ten of a PTX header.
Header take_header(InputFile& input, const Numbers& numbers, bool ptx);

}  // namespace pointcl::io::leica
