#pragma once

#include <cstdint>

#include <pointcl/data_type.hpp>

namespace pointcl {

/// Calls `visitor` with a zero of the C++ type that `type` names.
template <class Visitor>
decltype(auto) visit_type(DataType type, Visitor&& visitor) {
    // clang-format off
    switch (type) {
        case DataType::int8: return visitor(std::int8_t{});
        case DataType::uint8: return visitor(std::uint8_t{});
        case DataType::int16: return visitor(std::int16_t{});
        case DataType::uint16: return visitor(std::uint16_t{});
        case DataType::int32: return visitor(std::int32_t{});
        case DataType::uint32: return visitor(std::uint32_t{});
        case DataType::int64: return visitor(std::int64_t{});
        case DataType::uint64: return visitor(std::uint64_t{});
        case DataType::float32: return visitor(float{});
        case DataType::float64: break;
    }
    // clang-format on
    return visitor(double{});
}

}  // namespace pointcl
