#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "reference/neighbors.hpp"

/// Sites, rule books and voxels, by std::map and by brute force.
namespace reference::grids {

/// The cloud, and then up to four coordinates; the rest are 0.
using Site = std::array<std::int64_t, 5>;
using Axes = std::vector<int>;

struct Grid {
    std::size_t dimensions = 3;
    bool is_tetrahedral = false;
    Axes size;  ///< Empty, or one for each axis.

    [[nodiscard]] bool holds(const Site& site) const;
};

/// From rows of coordinates, and the offsets of their clouds.
std::vector<Site> to_sites(std::span<const std::int32_t> coordinates, std::size_t dimensions,
                           std::span<const std::int64_t> offsets);

/// Distinct sites of the grid, shuffled within each cloud: up to so many in each, from `low` to `high`.
std::vector<Site> random_sites(const Grid& grid, const std::vector<std::size_t>& counts, int low, int high,
                               unsigned seed = 1);

/// Each has a value for each axis.
struct Filter {
    Axes size, stride, padding, dilation;
    enum class Outputs { reached, same, floored } outputs = Outputs::reached;
    /// In place of stride and padding: where each output's window starts on each axis.
    std::vector<Axes> starts;
};

struct Rules {
    std::vector<Site> outputs;
    std::size_t taps = 0;
    std::vector<std::int32_t> rows;          ///< [outputs, taps]
    std::vector<std::int32_t> inverse_rows;  ///< [inputs, taps]
    std::uint64_t pairs = 0;
};

Rules rules(const std::vector<Site>& inputs, const Filter& filter, const Grid& output_grid);

struct Placement {
    Grid grid;
    double voxel_size = 1;
    Point origin{};
};

/// In voxels along the lattice's axes. In two dimensions the last is 0.5.
Point position(const Placement& placement, const Point& point);

/// None if the point is invalid or outside. One less than `snap` voxels below a face counts as on it.
std::optional<Site> site_at(const Placement& placement, const Point& point, std::int64_t cloud,
                            double snap = 0);

/// Adds the sites whose voxels, grown by `margin` on all sides, hold part of a triangle, a line or a dot.
void add_touched(std::set<Site>& sites, const Placement& placement, const Cloud& corners, std::int64_t cloud,
                 double margin);

}  // namespace reference::grids
