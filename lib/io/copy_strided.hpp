#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

namespace pointcl::io {

/// Copies `count` items of `width` bytes between strided arrays.
inline void copy_strided(const void* source, std::size_t source_stride, void* target,
                         std::size_t target_stride, std::size_t width, std::size_t count) {
    const auto copy = [=](auto bytes) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(static_cast<char*>(target) + i * target_stride,
                        static_cast<const char*>(source) + i * source_stride, bytes);
        }
    };
    // A width that the compiler knows makes each memcpy one move.
    if (width == 1) return copy(std::integral_constant<std::size_t, 1>{});
    if (width == 2) return copy(std::integral_constant<std::size_t, 2>{});
    if (width == 4) return copy(std::integral_constant<std::size_t, 4>{});
    if (width == 8) return copy(std::integral_constant<std::size_t, 8>{});
    copy(width);
}

}  // namespace pointcl::io
