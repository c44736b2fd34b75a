#pragma once

#include <cstddef>

#include "nn/lattice/grid.hpp"

namespace pointcl::nn {

/// A filter of either kind, checked against its grid and as kernels take it. On each axis, the window of
/// output o starts at (o * stride + phase) / divisor, rounded down.
struct Window {
    Int4 size = all_slots(1);
    Int4 dilation = all_slots(1);
    Int4 stride = all_slots(1);
    Int4 phase = all_slots(0);
    Int4 divisor = all_slots(1);
    std::int32_t corner = 0;  ///< The size of a tetrahedral filter, or else 0.
    std::size_t taps = 0;
    OutputSites sites = OutputSites::reached;
    SiteGrid output;

    /// From the first tap to the last, on each axis.
    [[nodiscard]] Int4 span() const;
    /// What the windows of these outputs cover.
    [[nodiscard]] SiteBox read_by(const SiteBox& outputs) const;
    /// The outputs whose windows cover any of these inputs, whatever the output's grid.
    [[nodiscard]] SiteBox readers_of(const SiteBox& inputs) const;
};

Window window_of(const SiteGrid& grid, const Filter& filter);
Window window_of(const SiteGrid& grid, const FractionalFilter& filter);

}  // namespace pointcl::nn
