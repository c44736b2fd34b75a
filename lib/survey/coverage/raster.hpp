#pragma once

#include <pointcl/io.hpp>

#include "survey/coverage/count_grid.hpp"
#include "survey/coverage/footprint.hpp"

namespace pointcl::survey {

/// Writes the grid's points for each unit of area as a GeoTIFF. Empty cells off the ground have no data.
void write_raster(const std::filesystem::path& path, const CountGrid& grid, const Ground& ground,
                  const io::Units& units, const Crs& crs, const std::string& description);

}  // namespace pointcl::survey
