#include "survey/regions/regions.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "io/crs/plan.hpp"
#include "io/file_name.hpp"
#include "io/lower_case.hpp"
#include "io/small_text.hpp"

namespace pointcl::survey {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_regions = 1000;
constexpr double largest_number = 1e12;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    fail(ErrorCode::invalid_data, format, std::forward<Args>(args)...);
}

bool nests_within(const Json& json, int depth) {
    return !json.is_structured() || (depth > 0 && std::ranges::all_of(json, [&](const Json& part) {
                                         return nests_within(part, depth - 1);
                                     }));
}

const Json& member(const Json& object, const char* key) {
    static const Json none;
    return object.contains(key) ? object[key] : none;
}

Ring ring_of(const Json& corners) {
    if (!corners.is_array()) refuse("its coordinates are not a list of rings");
    Ring ring;
    for (const Json& corner : corners) {
        if (!corner.is_array() || corner.size() < 2 || !corner[0].is_number() || !corner[1].is_number())
            refuse("a corner is {:.40}, not [x, y]; a polygon's coordinates are [[[x, y], ...]]",
                   corner.dump());
        const Vector2 position{corner[0].get<double>(), corner[1].get<double>()};
        if (std::max(std::abs(position[0]), std::abs(position[1])) > largest_number)
            refuse("the corner {} is too far away", corner.dump());
        if (ring.empty() || position != ring.back()) ring.push_back(position);
    }
    if (ring.size() > 1 && ring.front() == ring.back()) ring.pop_back();
    const auto is_off_line = [&](const Vector2& corner) {
        return (ring[1][0] - ring[0][0]) * (corner[1] - ring[0][1]) !=
               (ring[1][1] - ring[0][1]) * (corner[0] - ring[0][0]);
    };
    if (ring.size() < 3 || std::ranges::none_of(ring, is_off_line))
        refuse("a ring needs three corners that are not in one line");
    return ring;
}

std::vector<Polygon> polygons_of(const Json& geometry) {
    const Json &type = member(geometry, "type"), &coordinates = member(geometry, "coordinates");
    if (type != "Polygon" && type != "MultiPolygon")
        refuse("its geometry is {:.40}, not a Polygon or MultiPolygon",
               type.is_null() ? "missing" : type.dump());
    std::vector<Polygon> polygons;
    const auto add = [&](const Json& rings) {
        if (!rings.is_array() || rings.empty()) refuse("it has no coordinates");
        std::ranges::transform(rings, std::back_inserter(polygons.emplace_back()), ring_of);
    };
    if (type == "Polygon" || !coordinates.is_array() || coordinates.empty()) {
        add(coordinates);
    } else {
        std::ranges::for_each(coordinates, add);
    }
    return polygons;
}

/// A table of attributes often holds its numbers as text.
double number_of(const std::string& key, const Json& value) {
    double number = value.is_number() ? value.get<double>() : NAN;
    if (value.is_string()) {
        std::string text = value.get<std::string>();
        std::erase(text, ' ');
        if (std::from_chars(text.data(), text.data() + text.size(), number).ptr != text.data() + text.size())
            number = NAN;
    }
    if (!(std::abs(number) <= largest_number))
        refuse("its {} is {:.40}, not a plain number with a decimal point, such as 0.05", key, value.dump());
    return number;
}

void read_properties(const Json& properties, Region& region) {
    if (properties.is_null()) return;
    if (!properties.is_object()) refuse("its properties are not an object");
    Json others = Json::object();
    for (const auto& [key, value] : properties.items()) {
        std::string plain = io::lower_case(key);
        std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
        const bool is_low = plain == "zmin" || plain == "minz", is_high = plain == "zmax" || plain == "maxz";
        if (!is_low && !is_high && plain != "name" && plain != "spacing" && plain != "upright") {
            others[key] = value;
        } else if (value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty())) {
            continue;
        } else if (plain == "name") {
            region.name = value.is_string() ? value.get<std::string>() : value.dump();
        } else if (plain == "upright") {
            if (!value.is_boolean() && value != 0 && value != 1) refuse("its {} must be true or false", key);
            region.upright = value == true || value == 1;
        } else if (plain == "spacing") {
            region.spacing = number_of(key, value);
            if (region.spacing < least_spacing)
                refuse("its spacing must be positive, from {} up", least_spacing);
        } else {
            (is_low ? region.z_min : region.z_max) = number_of(key, value);
        }
    }
    if (region.z_min > region.z_max)
        refuse("its z_min, {}, is above its z_max, {}", region.z_min, region.z_max);
    region.other_properties = others.dump();
}

Region region_of(const Json& item, std::size_t number) {
    Region region{.name = fmt::format("Region {}", number)};
    try {
        const bool is_feature = member(item, "type") == "Feature" || item.contains("geometry");
        read_properties(member(item, "properties"), region);
        if (const Json& id = member(item, "id"); id.is_string() || id.is_number()) region.id = id.dump();
        region.polygons = polygons_of(is_feature ? member(item, "geometry") : item);
    } catch (const Error& error) {
        refuse("feature {} ({:.60}): {}", number, region.name, error.what());
    }
    return region;
}

template <class Use>
void for_each_corner(std::vector<Region>& regions, const Use& use) {
    for (Region& region : regions) {
        for (Polygon& polygon : region.polygons) {
            for (Ring& ring : polygon) std::ranges::for_each(ring, use);
        }
    }
}

double distance_to(const std::vector<Vector2>& corners, const Vector3& point) {
    double least = INFINITY;
    for (const auto& [x, y] : corners) least = std::min(least, std::hypot(x - point[0], y - point[1]));
    return least;
}

}  // namespace

RegionFile parse_regions(std::string_view text) {
    if (text.size() > max_region_bytes) refuse("it is larger than the limit of {} bytes", max_region_bytes);
    Json json;
    try {
        json = Json::parse(text, nullptr, true, true);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        refuse("it is not GeoJSON: {:.300}", message.substr(message.find(']') + 2));
    }
    if (!nests_within(json, 32)) refuse("its JSON is nested more than 32 deep");
    if (!json.is_object()) refuse("it is not a GeoJSON FeatureCollection, Feature or Polygon");
    if (const Json& version = member(json, "pointcl_version");
        !version.is_null() && version != geojson_version)
        refuse("its pointcl_version is {:.20}, which needs a newer pointcl", version.dump());

    RegionFile file;
    if (const Json& name = member(member(member(json, "crs"), "properties"), "name"); name.is_string())
        file.crs = name.get<std::string>();
    if (member(json, "type") != "FeatureCollection" && !json.contains("features")) {
        file.regions.push_back(region_of(json, 1));
        return file;
    }
    const Json& features = member(json, "features");
    if (!features.is_array()) refuse("its features are not a list");
    if (features.size() > max_regions)
        refuse("it has {} features; the limit is {}", features.size(), max_regions);
    for (const Json& item : features) file.regions.push_back(region_of(item, file.regions.size() + 1));
    return file;
}

RegionFile read_regions(const std::filesystem::path& path) {
    return io::FileName(path, io::Access::read).in_errors([&] {
        return parse_regions(io::detail::read_small_text(path, max_region_bytes));
    });
}

std::vector<Region> regions_for(RegionFile file, const Crs& crs, const Vector3& near) {
    std::vector<Vector2> given;
    for_each_corner(file.regions, [&](const Vector2& corner) { given.push_back(corner); });
    if (crs.wkt.empty() || crs.geographic || given.empty()) return std::move(file.regions);
    // GeoJSON means degrees unless it says otherwise, but many write a scan's coordinates regardless.
    const bool may_be_as_given = file.crs.empty() || file.crs.ends_with("CRS84");
    std::vector<Vector2> moved = given;
    const bool is_moved = io::detail::transform(moved, file.crs.empty() ? "OGC:CRS84" : file.crs, crs);
    if (may_be_as_given && (!is_moved || distance_to(given, near) < distance_to(moved, near)))
        return std::move(file.regions);
    if (!is_moved) refuse("its corners cannot be taken from {:.80} to the scan's {}", file.crs, crs.name);
    std::size_t next = 0;
    for_each_corner(file.regions, [&](Vector2& corner) { corner = moved[next++]; });
    return std::move(file.regions);
}

}  // namespace pointcl::survey
