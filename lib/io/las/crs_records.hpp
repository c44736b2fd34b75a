#pragma once

#include "io/las/metadata.hpp"

namespace pointcl::io::las {

/// The CRS in a file's WKT or GeoTIFF records. A broken one is a warning.
Crs read_crs(const Metadata& las, const Warn& warn);

/// Leaves the records as they are, unless `crs` differs from the one that was read.
void write_crs(Metadata& las, const Crs& crs);

}  // namespace pointcl::io::las
