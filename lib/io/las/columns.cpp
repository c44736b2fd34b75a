#include "io/las/columns.hpp"

#include <array>

namespace pointcl::io::las {

const FormatParts& parts_of(int format) {
    static constexpr std::array<FormatParts, last_format + 1> parts{{
        {0, 0, 0, 0, 20},
        {20, 0, 0, 0, 28},
        {0, 20, 0, 0, 26},
        {20, 28, 0, 0, 34},
        {20, 0, 0, 28, 57},
        {20, 28, 0, 34, 63},
        {22, 0, 0, 0, 30},
        {22, 30, 0, 0, 36},
        {22, 30, 36, 0, 38},
        {22, 0, 0, 30, 59},
        {22, 30, 36, 38, 67},
    }};
    return parts.at(static_cast<std::size_t>(format));
}

std::vector<Column> standard_columns(int format) {
    using enum DataType;
    std::vector<Column> columns;
    std::size_t bit = 3 * 32;  // the fields follow x, y and z, and each other, without gaps
    const auto add = [&](const char* name, DataType type) {
        columns.push_back({{name, type}, bit / 8});
        bit += 8 * size_of(type);
    };
    const auto add_bits = [&](const char* name, unsigned bits) {
        columns.push_back({{name, uint8}, bit / 8, bits, static_cast<unsigned>(bit % 8)});
        bit += bits;
    };

    add("intensity", uint16);
    if (format < first_extended_format) {
        for (const char* name : {"return_number", "number_of_returns"}) add_bits(name, 3);
        for (const char* name : {"scan_direction_flag", "edge_of_flight_line"}) add_bits(name, 1);
        add_bits("classification", 5);
        for (const char* name : {"synthetic", "key_point", "withheld"}) add_bits(name, 1);
        add("scan_angle_rank", int8);
        add("user_data", uint8);
    } else {
        for (const char* name : {"return_number", "number_of_returns"}) add_bits(name, 4);
        for (const char* name : {"synthetic", "key_point", "withheld", "overlap"}) add_bits(name, 1);
        add_bits("scanner_channel", 2);
        for (const char* name : {"scan_direction_flag", "edge_of_flight_line"}) add_bits(name, 1);
        add("classification", uint8);
        add("user_data", uint8);
        add("scan_angle", int16);
        columns.back().field.scale = 0.006;  // degrees
    }
    add("point_source_id", uint16);

    const FormatParts& parts = parts_of(format);
    if (parts.time) add("gps_time", float64);
    if (parts.colour) {
        for (const char* name : {"red", "green", "blue"}) add(name, uint16);
    }
    if (parts.infrared) add("nir", uint16);
    if (parts.wave_packet) {
        add("wavepacket_index", uint8);
        add("wavepacket_offset", uint64);
        add("wavepacket_size", uint32);
        for (const char* name : {"return_point_wave_location", "x_t", "y_t", "z_t"}) add(name, float32);
    }
    return columns;
}

}  // namespace pointcl::io::las
