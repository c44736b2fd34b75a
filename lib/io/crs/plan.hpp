#pragma once

#include <pointcl/cloud.hpp>

/// The part of a CRS that gives x and y, for maps.
namespace pointcl::io::detail {

/// All empty if the CRS is unknown.
struct PlanCrs {
    std::string name;
    std::optional<int> epsg;
    std::string wkt;
    std::string esri_wkt;
    bool is_geocentric = false;  ///< Then x and y make no map.
};

POINTCL_API PlanCrs plan_crs(const Crs& crs);

/// Positions have east first. `from` is a code such as "EPSG:4326", a URN or WKT; an unknown one is thrown.
/// Returns false if the positions cannot be in that CRS, or cannot be taken to the other.
POINTCL_API bool transform(std::span<std::array<double, 2>> positions, const std::string& from,
                           const Crs& to);

}  // namespace pointcl::io::detail
