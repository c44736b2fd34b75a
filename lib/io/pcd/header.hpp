#pragma once

#include <cstdint>

#include "io/table/columns.hpp"
#include "io/table/crs_comment.hpp"
#include "io/table/details.hpp"
#include "io/table/input_file.hpp"

namespace pointcl::io::pcd {

enum class Encoding { ascii, binary, compressed };

struct Header {
    Columns columns;
    std::uint64_t points = 0;
    Encoding encoding = Encoding::ascii;
    TableDetails details;
    CrsComments crs;
};

Header read_header(InputFile& input, const Warn& warn);

}  // namespace pointcl::io::pcd
