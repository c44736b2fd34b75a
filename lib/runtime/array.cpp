#include "runtime/array.hpp"

#include <cstdint>

#include <fmt/ranges.h>

#include "core/fail.hpp"

namespace pointcl {

Array make_array(ArrayParts parts) {
    return detail::Access::wrap<Array>(std::make_shared<const ArrayParts>(std::move(parts)));
}

Buffer device_buffer(const Array& array) {
    const ArrayParts& parts = *detail::Access::impl(array);
    if (!parts.spilled) return parts.buffer;
    const std::size_t bytes = byte_size(parts.type, parts.shape);
    return runtime_of(parts.context).upload(bytes, [&](std::byte* memory) {
        std::memcpy(memory, parts.spilled.get(), bytes);
    });
}

std::size_t byte_size(DataType type, const Shape& shape) {
    std::size_t bytes = size_of(type);
    for (const std::size_t length : shape) {
        if (__builtin_mul_overflow(bytes, length, &bytes)) {
            fail(ErrorCode::invalid_argument, "an array of shape {} is too large", shape);
        }
    }
    return bytes;
}

void require_same_context(const Context& one, const Context& other, std::string_view operation) {
    if (&runtime_of(one) != &runtime_of(other)) {
        fail(ErrorCode::invalid_argument, "{}: the arguments belong to different contexts", operation);
    }
}

void require_int32_rows(std::size_t rows, std::string_view operation) {
    if (rows > INT32_MAX) {
        fail(ErrorCode::unsupported, "{}: {} rows are more than the limit of {}", operation, rows, INT32_MAX);
    }
}

DataType Array::type() const {
    return impl_->type;
}
const Shape& Array::shape() const {
    return impl_->shape;
}
std::size_t Array::size() const {
    return byte_size(DataType::uint8, shape());
}

Array Array::reshaped(const Shape& shape) const {
    if (byte_size(DataType::uint8, shape) != size())
        fail(ErrorCode::invalid_argument, "reshaped: an array of shape {} does not make {}", impl_->shape,
             shape);
    ArrayParts parts = *impl_;
    parts.shape = shape;
    return make_array(std::move(parts));
}

Array Array::upload_values(const Context& context, const void* values, std::size_t count, DataType type,
                           const Shape& shape) {
    const std::size_t bytes = count * size_of(type);
    if (!shape.empty() && byte_size(type, shape) != bytes) {
        fail(ErrorCode::invalid_argument, "upload: {} values do not make the shape {}", count, shape);
    }
    Runtime& runtime = runtime_of(context);
    Buffer buffer = runtime.stage("upload", [&] {
        return runtime.upload(bytes, [&](std::byte* memory) { std::memcpy(memory, values, bytes); });
    });
    return make_array({context, type, shape.empty() ? Shape{count} : shape, std::move(buffer)});
}

void Array::download_values(void* values, std::size_t count, DataType wanted) const {
    if (wanted != type() || count != size()) {
        fail(ErrorCode::invalid_argument, "download: the array holds {} values of {}, not {} of {}", size(),
             name_of(type()), count, name_of(wanted));
    }
    Runtime& runtime = runtime_of(impl_->context);
    runtime.stage("download", [&] {
        if (impl_->spilled) {
            std::memcpy(values, impl_->spilled.get(), count * size_of(wanted));
        } else {
            runtime.read(impl_->buffer, 0, count * size_of(wanted), values);
        }
    });
}

}  // namespace pointcl
