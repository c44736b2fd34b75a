#pragma once

#include <memory>
#include <string_view>

#include <pointcl/array.hpp>

#include "runtime/runtime.hpp"

namespace pointcl {

struct Array::Impl {
    Context context;
    DataType type;
    Shape shape;
    Buffer buffer;
    std::shared_ptr<std::byte> spilled;  ///< In place of the buffer, when the values did not fit the device.
};

using ArrayParts = detail::Access::Impl<Array>;

Array make_array(ArrayParts parts);

inline const Context& context_of(const Array& array) {
    return detail::Access::impl(array)->context;
}

/// The array's buffer; one that is held on the host is uploaded. Call it inside a stage.
Buffer device_buffer(const Array& array);

/// The bytes that an array takes. Throws if they overflow.
std::size_t byte_size(DataType type, const Shape& shape);

void require_same_context(const Context& one, const Context& other, std::string_view operation);

/// Throws unless int32 can number that many rows.
void require_int32_rows(std::size_t rows, std::string_view operation);

}  // namespace pointcl
