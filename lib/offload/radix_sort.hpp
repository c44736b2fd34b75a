#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace pointcl::offload {

/// Sorts by the bits from `first_bit` up to `end_bit`, and keeps the order of equals. A client has no device,
/// and std::sort would take longer than all the rest of its work.
inline void radix_sort(std::vector<std::uint64_t>& values, int first_bit, int end_bit,
                       std::vector<std::uint64_t>& spare) {
    constexpr int digit_bits = 9;
    constexpr std::uint64_t digit_mask = (1 << digit_bits) - 1;
    spare.resize(values.size());
    for (int bit = first_bit; bit < end_bit; bit += digit_bits) {
        std::array<std::uint32_t, digit_mask + 1> places{};
        for (const std::uint64_t value : values) ++places[value >> bit & digit_mask];
        std::exclusive_scan(places.begin(), places.end(), places.begin(), std::uint32_t{0});
        for (const std::uint64_t value : values) spare[places[value >> bit & digit_mask]++] = value;
        std::swap(values, spare);
    }
}

}  // namespace pointcl::offload
