#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "io/bytes.hpp"
#include "io/las/columns.hpp"
#include "io/las/grid.hpp"

namespace pointcl::io::las {

/// Adds point records to a cloud that has one field for each column.
void unpack(ByteSpan records, std::size_t record_size, const Grid& grid, const std::vector<Column>& columns,
            Cloud& cloud);

/// Where a column gets its values.
struct Mapping {
    Column column;
    std::size_t field = 0;      ///< An index into Cloud::fields.
    std::size_t component = 0;  ///< The first one, where a field is split over several columns.
    double factor = 1;          ///< Widens 8-bit colours.
};

/// How the rows of a cloud become point records.
struct Packing {
    int format = 0;
    Grid grid;
    Bytes blank;  ///< A record before any column is filled.
    std::vector<Mapping> mappings;
};

/// What the header says about the points.
struct Summary {
    std::uint64_t count = 0;
    std::array<std::uint64_t, 16> by_return{};
    std::array<std::int32_t, 3> min{INT32_MAX, INT32_MAX, INT32_MAX};
    std::array<std::int32_t, 3> max{INT32_MIN, INT32_MIN, INT32_MIN};

    void add(const Summary& other);
};

/// Whether the column can hold the value of every valid point without loss.
bool fits(const Mapping& mapping, const Cloud& cloud);

/// Fills `records` from the valid points among rows [begin, end).
Summary pack(const Packing& packing, const Cloud& cloud, std::size_t begin, std::size_t end, Bytes& records);

}  // namespace pointcl::io::las
