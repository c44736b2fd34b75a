#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/buffer.hpp"

struct _cl_kernel;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace pointcl {

/// A file below kernels/, and the -D options that specialise it. LANES is always defined.
struct Program {
    std::string_view file;
    std::string defines;
};

/// A built kernel, valid while its runtime lives.
struct Kernel {
    _cl_kernel* native = nullptr;
    std::string_view name;
    std::size_t group = 1;  ///< Its work-group size, within the device's limit for this kernel.
};

using Float4 = std::array<float, 4>;

/// The argument for a __local pointer.
struct LocalMemory {
    std::size_t bytes;
};

/// An argument as a kernel receives it. Every integer and bool becomes a uint.
class KernelArgument {
public:
    KernelArgument(const Buffer& buffer) { copy(buffer.native()); }
    KernelArgument(float value) { copy(value); }
    KernelArgument(const Float4& value) { copy(value); }
    KernelArgument(LocalMemory local) : size_(local.bytes), is_local_(true) {}

    template <class T>
        requires std::is_integral_v<T> || std::is_enum_v<T>
    KernelArgument(T value) {
        copy(static_cast<std::uint32_t>(value));
    }

    [[nodiscard]] const void* data() const { return is_local_ ? nullptr : bytes_.data(); }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    template <class T>
    void copy(const T& value) {
        size_ = sizeof(T);  // NOLINT(bugprone-sizeof-expression): a handle is a pointer
        std::memcpy(bytes_.data(), static_cast<const void*>(&value), size_);
    }

    alignas(16) std::array<std::byte, 16> bytes_{};
    std::size_t size_ = 0;
    bool is_local_ = false;
};

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
    return (value + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t value, std::size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

}  // namespace pointcl
