#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <pointcl/cloud.hpp>

/// Regions of relevance, and their GeoJSON. docs/coverage.md gives the format.
namespace pointcl::survey {

using Vector2 = std::array<double, 2>;
using Ring = std::vector<Vector2>;  ///< Its first corner is not repeated.
using Polygon = std::vector<Ring>;  ///< The outline, then its holes.

/// Positions and heights are in the scan's own coordinates.
struct Region {
    std::string name;
    std::vector<Polygon> polygons;
    double spacing = 0;  ///< A length; 0 if the file gives none.
    double z_min = -std::numeric_limits<double>::infinity();
    double z_max = std::numeric_limits<double>::infinity();
    std::optional<bool> upright;
    std::string other_properties = "{}";  ///< JSON that is kept for its owner.
    std::string id;                       ///< The feature's, as JSON; empty without one.
};

struct RegionFile {
    std::vector<Region> regions;
    std::string crs;  ///< As the file names it, if it does.
};

inline constexpr std::size_t max_region_bytes = 16 << 20;
inline constexpr double least_spacing = 1e-6;
inline constexpr int geojson_version = 1;

/// Throws invalid_data with the cause.
RegionFile parse_regions(std::string_view text);
RegionFile read_regions(const std::filesystem::path& path);

/// The regions in the coordinates of a scan, of which `near` is any typical point. A file that names another
/// CRS is transformed, as is one in longitude and latitude.
std::vector<Region> regions_for(RegionFile file, const Crs& crs, const Vector3& near);

/// A FeatureCollection that names the CRS, and that parse_regions reads.
std::string regions_json(const std::vector<Region>& regions, const Crs& crs);

}  // namespace pointcl::survey
