#pragma once

#include <vector>

#include <pointcl/voxels.hpp>

#include "reference/grids.hpp"

/// Between the library's sites and the reference's.
namespace pointcl::test::grids {

using reference::grids::Site;

inline constexpr std::array lattices{Lattice::cubic, Lattice::tetrahedral};

inline PerAxis widened(const PerAxis& values, std::size_t dimensions) {
    return values.size() == 1 ? PerAxis(dimensions, values[0]) : values;
}

inline reference::grids::Grid plain(const SiteGrid& grid) {
    return {grid.dimensions, grid.lattice == Lattice::tetrahedral, widened(grid.size, grid.dimensions)};
}

inline reference::grids::Placement plain(const Placement& placement) {
    return {plain(placement.grid), placement.voxel_size, placement.origin};
}

inline std::vector<Site> listed(const Sites& sites) {
    return reference::grids::to_sites(sites.coordinates().download<std::int32_t>(), sites.grid().dimensions,
                                      sites.offsets());
}

/// The sites' clouds ascend.
inline Sites upload_sites(const Context& context, const std::vector<Site>& sites, const SiteGrid& grid = {},
                          std::size_t clouds = 1) {
    std::vector<std::int32_t> coordinates;
    Offsets offsets(clouds + 1);
    for (const Site& site : sites) {
        for (std::size_t axis = 1; axis <= grid.dimensions; ++axis)
            coordinates.push_back(static_cast<std::int32_t>(site[axis]));
        for (std::size_t later = site[0] + 1; later <= clouds; ++later) ++offsets[later];
    }
    return Sites(Array::upload(context, coordinates, {sites.size(), grid.dimensions}), grid, offsets);
}

}  // namespace pointcl::test::grids
