#include "nn/lattice/window.hpp"

#include <random>

#include <fmt/ranges.h>

#include "core/floor_divide.hpp"
#include "nn/sparse/rules.hpp"

namespace pointcl::nn {
namespace {

constexpr int max_span = 1024;  ///< Also of a stride and of padding.
constexpr std::size_t max_taps = 4096;
constexpr int max_fractional_size = 32768;  ///< The product of two such sizes fits int32.

std::size_t taps_of(const PerAxis& size, Lattice lattice) {
    std::size_t taps = 1;
    for (std::size_t axis = 0; axis < size.size(); ++axis)
        taps = lattice == Lattice::cubic ? taps * size[axis] : taps * (size[axis] + axis) / (axis + 1);
    if (taps > max_taps) {
        fail(ErrorCode::unsupported, "a filter of size {} has {} taps, and the limit is {}", size, taps,
             max_taps);
    }
    return taps;
}

/// The filter with a value for each axis, and the padding that it really has.
Filter checked_filter(const SiteGrid& grid, const Filter& given) {
    Filter filter{for_each_axis(given.size, grid, 1, max_span, "the filter's size"),
                  for_each_axis(given.stride, grid, 1, max_span, "the stride"),
                  for_each_axis(given.padding, grid, 0, max_span, "the padding"),
                  for_each_axis(given.dilation, grid, 1, max_span, "the dilation"), given.sites};
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        const int size = filter.size[axis], dilation = filter.dilation[axis];
        if ((size - 1) * dilation >= max_span) {
            fail(ErrorCode::unsupported,
                 "a filter of size {} and dilation {} spans more than the limit of {} sites", size, dilation,
                 max_span);
        }
        if (filter.sites != OutputSites::submanifold) continue;
        if (filter.stride[axis] != 1) {
            fail(ErrorCode::invalid_argument, "a submanifold filter has the stride 1, not {}",
                 filter.stride[axis]);
        }
        const int corners = static_cast<int>(grid.dimensions) + 1;
        filter.padding[axis] = (grid.lattice == Lattice::cubic ? size / 2 : (size - 1) / corners) * dilation;
    }
    return filter;
}

int output_size(const SiteGrid& grid, const Filter& filter, std::size_t axis) {
    if (filter.sites != OutputSites::reached) return (grid.size[axis] - 1) / filter.stride[axis] + 1;
    const int faces = grid.lattice == Lattice::cubic ? 2 : static_cast<int>(grid.dimensions) + 1;
    const int padded = grid.size[axis] + faces * filter.padding[axis];
    const int span = (filter.size[axis] - 1) * filter.dilation[axis] + 1;
    if (span > padded) {
        fail(ErrorCode::invalid_argument, "a filter that spans {} sites does not fit a grid of size {}{}",
             span, grid.size,
             filter.padding[axis] ? fmt::format(" with a padding of {}", filter.padding[axis]) : "");
    }
    return (padded - span) / filter.stride[axis] + 1;
}

}  // namespace

Int4 Window::span() const {
    Int4 spans{};
    for (std::size_t slot = 0; slot < 4; ++slot) spans[slot] = (size[slot] - 1) * dilation[slot] + 1;
    return spans;
}

SiteBox Window::read_by(const SiteBox& outputs) const {
    SiteBox box;
    for (std::size_t slot = 0; slot < 4; ++slot) {
        const auto start = [&](std::int32_t o) { return (o * stride[slot] + phase[slot]) / divisor[slot]; };
        box.low[slot] = start(outputs.low[slot]);
        box.high[slot] = start(outputs.high[slot]) + span()[slot] - 1;
    }
    return box;
}

SiteBox Window::readers_of(const SiteBox& inputs) const {
    SiteBox box;
    for (std::size_t slot = 0; slot < 4; ++slot) {
        const auto last_to_start_by = [&](std::int32_t site) {
            return floor_divide((site + 1) * divisor[slot] - 1 - phase[slot], stride[slot]);
        };
        box.low[slot] = last_to_start_by(inputs.low[slot] - span()[slot]) + 1;
        box.high[slot] = last_to_start_by(inputs.high[slot]);
    }
    return box;
}

Window window_of(const SiteGrid& given_grid, const Filter& given_filter) {
    const SiteGrid grid = checked_grid(given_grid);
    const Filter filter = checked_filter(grid, given_filter);
    Window window{.size = slots_of(filter.size, 1),
                  .dilation = slots_of(filter.dilation, 1),
                  .stride = slots_of(filter.stride, 1),
                  .phase = slots_of(filter.padding, 0),
                  .corner = grid.lattice == Lattice::tetrahedral ? filter.size.front() : 0,
                  .taps = taps_of(filter.size, grid.lattice),
                  .sites = filter.sites,
                  .output = grid};
    for (std::int32_t& phase : window.phase) phase = -phase;
    for (std::size_t axis = 0; axis < grid.size.size(); ++axis)
        window.output.size[axis] = output_size(grid, filter, axis);
    window.output = checked_grid(window.output);
    return window;
}

Window window_of(const SiteGrid& given_grid, const FractionalFilter& filter) {
    const SiteGrid grid = checked_grid(given_grid);
    if (grid.size.empty() || grid.lattice != Lattice::cubic) {
        fail(ErrorCode::invalid_argument, "fractional pooling needs a cubic grid with a size");
    }
    for_each_axis(grid.size, grid, 2, max_fractional_size, "the grid's size before fractional pooling");
    Window window{.size = slots_of(PerAxis(grid.dimensions, 2), 1),
                  .taps = std::size_t{1} << grid.dimensions,
                  .output = grid};
    window.output.size = for_each_axis(filter.output_size, grid, 1, max_fractional_size, "the output's size");
    std::mt19937_64 random(filter.seed);
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        const int from = grid.size[axis], to = window.output.size[axis];
        if (2 * to < from || to >= from) {
            fail(ErrorCode::invalid_argument,
                 "fractional pooling takes a size of {} to one from {} to {}, not to {}", from,
                 (from + 1) / 2, from - 1, to);
        }
        // Whatever the phase, the first region starts at 0 and the last ends with the grid.
        const std::size_t slot = 4 - grid.dimensions + axis;
        window.stride[slot] = std::max(from - 2, 1);
        window.divisor[slot] = std::max(to - 1, 1);
        window.phase[slot] = static_cast<std::int32_t>(random() % window.divisor[slot]);
    }
    return window;
}

std::size_t count_taps(const SiteGrid& grid, const Filter& filter) {
    return window_of({grid.dimensions, grid.lattice}, filter).taps;
}

SiteGrid output_grid(const SiteGrid& grid, const Filter& filter) {
    return window_of(grid, filter).output;
}

SiteGrid output_grid(const SiteGrid& grid, const FractionalFilter& filter) {
    return window_of(grid, filter).output;
}

}  // namespace pointcl::nn
