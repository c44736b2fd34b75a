#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include <pointcl/sites.hpp>

#include "core/fail.hpp"
#include "runtime/kernel.hpp"

/// Grids and boxes of sites, on the host.
namespace pointcl::nn {

/// Coordinates lie from -max_coordinate up to max_coordinate, so a filter's arithmetic on them fits int32.
inline constexpr std::int32_t max_coordinate = 1 << 30;

/// A value for each of four slots, as kernels take it. A grid's axes are the last of them.
struct Int4 : std::array<std::int32_t, 4> {
    operator KernelArgument() const { return std::bit_cast<Float4>(*this); }
};

constexpr Int4 all_slots(std::int32_t value) {
    return {{value, value, value, value}};
}

/// Of a value for each axis; the slots before them get `unused`.
inline Int4 slots_of(const PerAxis& values, std::int32_t unused) {
    Int4 slots = all_slots(unused);
    std::ranges::copy_backward(values, slots.end());
    return slots;
}

/// The sites from `low` to `high`, both included.
struct SiteBox {
    Int4 low = all_slots(INT32_MAX);
    Int4 high = all_slots(INT32_MIN);

    [[nodiscard]] bool is_empty() const;
    [[nodiscard]] bool holds(const SiteBox& other) const;
    void add(const SiteBox& other);
    void clip(const SiteBox& other);
};

/// All the sites that a checked grid may hold, or a cube around them.
SiteBox box_of(const SiteGrid& grid);

/// The size of a bounded tetrahedral grid, or else 0.
inline std::int32_t corner_of(const SiteGrid& grid) {
    return grid.lattice == Lattice::tetrahedral && !grid.size.empty() ? grid.size.front() : 0;
}

/// A value for each axis, from that many or from one. Throws, saying `what` they are, unless all are in
/// range.
PerAxis for_each_axis(const PerAxis& values, const SiteGrid& grid, int least, int most,
                      std::string_view what);

/// Puts the operation's name before any error of `work`.
template <class Work>
auto on_behalf_of(std::string_view operation, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        fail(error.code(), "{}: {}", operation, error.what());
    }
}

}  // namespace pointcl::nn
