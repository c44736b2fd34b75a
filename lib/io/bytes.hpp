#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pointcl::io {

static_assert(std::endian::native == std::endian::little, "values are copied without swapping bytes");

using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<const std::byte>;

template <class T>
T load(const std::byte* place) {
    T value;
    std::memcpy(&value, place, sizeof(T));
    return value;
}

template <class T>
void store(std::byte* place, const T& value) {
    std::memcpy(place, &value, sizeof(T));
}

inline void append(Bytes& bytes, ByteSpan more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
}

/// Where a value lies in a block of fixed layout.
template <class T>
struct Slot {
    std::size_t at;

    [[nodiscard]] T get(ByteSpan block) const { return load<T>(block.data() + at); }
    void set(Bytes& block, const T& value) const { store(block.data() + at, value); }
};

/// The first `size` bytes or fewer, never ending inside a UTF-8 character.
inline std::string_view shortened(std::string_view text, std::size_t size) {
    if (text.size() <= size) return text;
    while (size > 0 && (text[size] & 0xC0) == 0x80) --size;
    return text.substr(0, size);
}

/// Text that is padded with zeros, and need not end in one.
struct TextSlot {
    std::size_t at;
    std::size_t size;

    [[nodiscard]] std::string get(ByteSpan block) const {
        const char* text = reinterpret_cast<const char*>(block.data()) + at;
        return {text, std::find(text, text + size, '\0')};
    }

    void set(Bytes& block, std::string_view text) const {
        std::fill_n(block.data() + at, size, std::byte{});
        std::ranges::copy(std::as_bytes(std::span(shortened(text, size))), block.data() + at);
    }
};

}  // namespace pointcl::io
