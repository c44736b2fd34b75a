#pragma once

#include <nlohmann/json.hpp>

#include "survey/regions/regions.hpp"

/// Writing GeoJSON.
namespace pointcl::survey {

using OrderedJson = nlohmann::ordered_json;

OrderedJson feature(const std::vector<Polygon>& polygons, OrderedJson properties);

/// With the `crs` member that GDAL and QGIS read, and our version.
std::string feature_collection(OrderedJson features, const Crs& crs);

/// Bytes that are not UTF-8 become a replacement mark.
std::string to_text(const OrderedJson& json);

}  // namespace pointcl::survey
