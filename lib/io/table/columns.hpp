#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pointcl/cloud.hpp>

namespace pointcl::io {

static_assert(std::endian::native == std::endian::little, "records are held in little-endian order");

constexpr std::size_t max_values_per_point = 16384;
constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
constexpr std::string_view skipped_name = "_";
constexpr std::string_view scan_number_name = "scan_number";

/// From here on, the steps between float32 values exceed a tenth of a millimetre in metres.
constexpr double float32_is_coarse = 1024;

/// Where the values of one name lie in a block of records: row i is at offset + i * stride.
struct Column {
    std::string name;
    DataType type = DataType::float64;
    std::size_t components = 1;
    std::size_t offset = 0;
    std::size_t stride = 0;
    /// Set for a PLY list, which has no components and so takes no room in a record.
    std::optional<DataType> length_type;

    [[nodiscard]] std::size_t width() const { return components * size_of(type); }
};

using Columns = std::vector<Column>;

template <class T>
T load_value(const char* bytes, bool big_endian = false) {
    std::array<char, sizeof(T)> copy{};
    std::memcpy(copy.data(), bytes, sizeof(T));
    if (big_endian) std::ranges::reverse(copy);
    return std::bit_cast<T>(copy);
}

/// Throws past `max_values_per_point`.
void require_few_values(std::size_t values);

/// Lays the columns side by side in a record, and returns its size.
std::size_t pack_rows(Columns& columns);

/// Lays the columns one after another, each with all of its `rows`, and returns the size of a row.
std::size_t pack_columns(Columns& columns, std::size_t rows);

/// The index of the first column of that lower-case name; failing that, of that name in any case.
std::optional<std::size_t> find_column(const Columns& columns, std::string_view name);

/// The indices of x, y and z. Throws if one is missing.
std::array<std::size_t, 3> find_axes(const Columns& columns);

/// Throws unless the names that a user gave fit `available` columns and hold x, y and z once each.
void check_column_names(const std::vector<std::string>& names, std::size_t available);

/// The name of a column that has none: "column4" for index 3.
std::string default_column_name(std::size_t index);

/// Hands out each name once, adding _2, _3 and so on to repeats. x, y and z are taken in any case.
class UniqueNames {
public:
    std::string claim(const std::string& wanted);

private:
    std::map<std::string, std::size_t> uses_{{"x", 1}, {"y", 1}, {"z", 1}, {"X", 1},
                                             {"Y", 1}, {"Z", 1}, {"_", 1}};
};

/// Turns blocks of records into rows of a cloud.
class RecordDecoder {
public:
    RecordDecoder() = default;
    RecordDecoder(const Columns& columns, bool big_endian, bool coordinates_only);

    /// The fields, without rows.
    [[nodiscard]] std::vector<Field> fields() const;
    [[nodiscard]] bool has_float32_coordinates() const;

    /// Adds rows [first, first + count) of the block.
    void append(const char* block, std::size_t first, std::size_t count, Cloud& cloud) const;

private:
    std::array<Column, 3> axes_;
    Columns fields_;
    bool big_endian_ = false;
};

}  // namespace pointcl::io
