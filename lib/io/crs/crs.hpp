#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <pointcl/cloud.hpp>

namespace pointcl::io {

/// The three GeoTIFF tags that describe a CRS.
struct GeoKeys {
    std::vector<std::uint16_t> directory;
    std::vector<double> doubles;
    std::vector<char> text;
};

// These throw for a description that cannot be understood, and give an empty Crs for an empty one.

/// `keys` may give the unit of heights where the WKT has only two axes.
Crs crs_from_wkt(const std::string& wkt, const GeoKeys& keys = {});
Crs crs_from_geo_keys(const GeoKeys& keys);
Crs crs_from_epsg(int code);

}  // namespace pointcl::io
