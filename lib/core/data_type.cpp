#include <pointcl/data_type.hpp>

#include <array>

#include "core/visit_type.hpp"

namespace pointcl {

std::size_t size_of(DataType type) {
    return visit_type(type, [](auto zero) { return sizeof(zero); });
}

std::string_view name_of(DataType type) {
    constexpr std::array names{"int8",   "uint8", "int16",  "uint16",  "int32",
                               "uint32", "int64", "uint64", "float32", "float64"};
    return names.at(static_cast<std::size_t>(type));
}

}  // namespace pointcl
