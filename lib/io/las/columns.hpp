#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <pointcl/cloud.hpp>

namespace pointcl::io::las {

constexpr int last_format = 10;
/// From here on, formats have the wider fields of LAS 1.4.
constexpr int first_extended_format = 6;

/// Where a field lies in a point record.
struct Column {
    Field field;  ///< Without values.
    std::size_t at = 0;
    unsigned bits = 0;  ///< Zero for whole bytes.
    unsigned shift = 0;

    [[nodiscard]] std::size_t width() const { return field.components * size_of(field.type); }
};

/// Where the optional parts of a point format start; zero for those it lacks.
struct FormatParts {
    std::size_t time = 0;
    std::size_t colour = 0;
    std::size_t infrared = 0;
    std::size_t wave_packet = 0;
    std::size_t extra_bytes = 0;
};

const FormatParts& parts_of(int format);

inline std::size_t standard_size(int format) {
    return parts_of(format).extra_bytes;
}

/// The fields of a point format, other than x, y and z.
std::vector<Column> standard_columns(int format);

}  // namespace pointcl::io::las
