#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include <pointcl/export.hpp>

namespace pointcl {

enum class DataType { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

/// Bytes in one value.
POINTCL_API std::size_t size_of(DataType type);

/// The enumerator's own name, such as "float32".
POINTCL_API std::string_view name_of(DataType type);

template <class T>
    requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
constexpr DataType data_type_of() {
    constexpr bool is_signed = std::is_signed_v<T>;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? DataType::float32 : DataType::float64;
    if (sizeof(T) == 1) return is_signed ? DataType::int8 : DataType::uint8;
    if (sizeof(T) == 2) return is_signed ? DataType::int16 : DataType::uint16;
    if (sizeof(T) == 4) return is_signed ? DataType::int32 : DataType::uint32;
    return is_signed ? DataType::int64 : DataType::uint64;
}

}  // namespace pointcl
