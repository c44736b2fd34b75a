#pragma once

#include <nlohmann/json.hpp>

#include "survey/regions/regions.hpp"

/// Writing GeoJSON.
namespace pointcl::survey {

using OrderedJson = nlohmann::ordered_json;

OrderedJson feature(const std::vector<Polygon>& polygons, OrderedJson properties);

/// With the `crs` member that GDAL and QGIS read, and our version.
std::string feature_collection(OrderedJson features, const Crs& crs);

/// The same as a file, with one feature in memory at a time.
void write_features(const std::filesystem::path& path, const Crs& crs, std::size_t count,
                    const std::function<OrderedJson(std::size_t)>& feature_at);

/// Bytes that are not UTF-8 become a replacement mark.
std::string to_text(const OrderedJson& json);

}  // namespace pointcl::survey
