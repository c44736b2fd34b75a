#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace pointcl::test {

/// Pads an E57 file to whole pages, and gives each page its CRC-32C.
inline void seal_e57_pages(std::string& file) {
    static constexpr auto table = [] {
        std::array<std::uint32_t, 256> remainders{};
        for (std::uint32_t byte = 0; byte < 256; ++byte) {
            std::uint32_t value = byte;
            for (int bit = 0; bit < 8; ++bit) value = value >> 1 ^ (value & 1 ? 0x82F63B78 : 0);
            remainders[byte] = value;
        }
        return remainders;
    }();
    file.resize((file.size() + 1023) / 1024 * 1024);
    for (std::size_t page = 0; page < file.size(); page += 1024) {
        std::uint32_t sum = ~0U;
        for (std::size_t i = 0; i < 1020; ++i)
            sum = sum >> 8 ^ table[(sum ^ static_cast<std::uint8_t>(file[page + i])) & 255];
        for (std::size_t i = 0; i < 4; ++i) file[page + 1023 - i] = static_cast<char>(~sum >> 8 * i);
    }
}

}  // namespace pointcl::test
