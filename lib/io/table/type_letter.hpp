#pragma once

#include <optional>

#include <pointcl/data_type.hpp>

/// PCD and NumPy both name a type by a letter (i, u or f) and a size in bytes.
namespace pointcl::io {

inline char type_letter(DataType type) {
    return name_of(type).front();
}

inline std::optional<DataType> type_from_letter(char letter, std::size_t size) {
    for (int index = 0; index <= static_cast<int>(DataType::float64); ++index) {
        const auto type = static_cast<DataType>(index);
        if (type_letter(type) == letter && size_of(type) == size) return type;
    }
    return std::nullopt;
}

}  // namespace pointcl::io
