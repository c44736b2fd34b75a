#include "survey/regions/geojson.hpp"

#include <cmath>

#include <pointcl/io.hpp>

#include "io/crs/plan.hpp"

namespace pointcl::survey {

OrderedJson feature(const std::vector<Polygon>& polygons, OrderedJson properties) {
    std::vector<Polygon> closed = polygons;
    for (Polygon& polygon : closed) {
        for (Ring& ring : polygon) ring.push_back(ring.front());
    }
    const bool is_one = closed.size() == 1;
    return {{"type", "Feature"},
            {"properties", std::move(properties)},
            {"geometry",
             {{"type", is_one ? "Polygon" : "MultiPolygon"},
              {"coordinates", is_one ? OrderedJson(closed[0]) : OrderedJson(closed)}}}};
}

std::string feature_collection(OrderedJson features, const Crs& crs) {
    OrderedJson collection{{"type", "FeatureCollection"}, {"pointcl_version", geojson_version}};
    if (const io::detail::PlanCrs plan = io::detail::plan_crs(crs); !plan.wkt.empty()) {
        const std::string name = plan.epsg ? "urn:ogc:def:crs:EPSG::" + std::to_string(*plan.epsg) : plan.wkt;
        collection["crs"] = {{"type", "name"}, {"properties", {{"name", name}}}};
    }
    collection["features"] = std::move(features);
    return to_text(collection) + '\n';
}

void write_features(const std::filesystem::path& path, const Crs& crs, std::size_t count,
                    const std::function<OrderedJson(std::size_t)>& feature_at) {
    io::OutputFile file(path);
    const auto append = [&](std::string_view text) { file.append(std::as_bytes(std::span(text))); };
    const std::string frame = feature_collection(OrderedJson::array(), crs);
    append(frame.substr(0, frame.rfind(']')));
    for (std::size_t i = 0; i < count; ++i) append((i == 0 ? "\n" : ",\n") + to_text(feature_at(i)));
    append(frame.substr(frame.rfind(']')));
    file.commit();
}

std::string to_text(const OrderedJson& json) {
    return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

std::string regions_json(const std::vector<Region>& regions, const Crs& crs) {
    OrderedJson features = OrderedJson::array();
    for (const Region& region : regions) {
        OrderedJson properties{{"name", region.name}};
        if (region.spacing > 0) properties["spacing"] = region.spacing;
        if (std::isfinite(region.z_min)) properties["z_min"] = region.z_min;
        if (std::isfinite(region.z_max)) properties["z_max"] = region.z_max;
        if (region.upright) properties["upright"] = *region.upright;
        properties.update(OrderedJson::parse(region.other_properties));
        features.push_back(feature(region.polygons, std::move(properties)));
        if (!region.id.empty()) features.back()["id"] = OrderedJson::parse(region.id);
    }
    return feature_collection(std::move(features), crs);
}

}  // namespace pointcl::survey
