#pragma once

#include <array>
#include <cstdint>

/// Sites of the cubic lattice as numbers that ascend by x, then y, then z. Adding two adds their coordinates.
namespace pointcl::nn {

using SiteKey = std::int64_t;
using Site = std::array<std::int32_t, 3>;

inline constexpr int site_key_bits = 21;
/// No coordinate reaches this, either way. As the end of a slice, it stands for all that is left.
inline constexpr std::int32_t lattice_end = (1 << (site_key_bits - 1)) - 1;

constexpr SiteKey key_of(const Site& site) {
    constexpr SiteKey place = SiteKey{1} << site_key_bits;
    return (site[0] * place + site[1]) * place + site[2];
}

constexpr Site site_of(SiteKey key) {
    constexpr SiteKey half = SiteKey{1} << (site_key_bits - 1);
    const SiteKey column = (key + half) >> site_key_bits;
    const SiteKey x = (column + half) >> site_key_bits;
    return {static_cast<std::int32_t>(x), static_cast<std::int32_t>(column - x * 2 * half),
            static_cast<std::int32_t>(key - column * 2 * half)};
}

}  // namespace pointcl::nn
