#include <algorithm>
#include <array>

#include <pointcl/io.hpp>

#include "core/fail.hpp"
#include "io/lower_case.hpp"

namespace pointcl::io {
namespace {

Vector3 parse_units(const std::string& text) {
    const auto metres_in = [&](std::string_view name) {
        using Unit = std::pair<std::string_view, double>;
        constexpr std::array<Unit, 5> units{
            {{"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"ft", 0.3048}, {"us-ft", 1200.0 / 3937}}};
        const auto found = std::ranges::find(units, name, &Unit::first);
        if (found == units.end()) {
            fail(ErrorCode::invalid_argument,
                 "unknown unit '{}'; use m, cm, mm, ft or us-ft, or a horizontal and a vertical one, such as "
                 "m,ft",
                 text);
        }
        return found->second;
    };
    std::string names = lower_case(text);
    std::erase(names, ' ');
    const std::size_t comma = names.find(',');
    const double horizontal = metres_in(names.substr(0, comma));
    return {horizontal, horizontal,
            comma == std::string::npos ? horizontal : metres_in(names.substr(comma + 1))};
}

bool could_be_degrees(const Box& box) {
    const auto fits = [&](std::size_t longitude, std::size_t latitude) {
        return box.min[longitude] >= -180 && box.max[longitude] <= 360 && box.min[latitude] >= -90 &&
               box.max[latitude] <= 90;
    };
    return fits(0, 1) || fits(1, 0);
}

}  // namespace

Units resolve_units(const Crs& crs, const Box& box, const std::string& unit, const Warn& warn) {
    if (!unit.empty()) return {parse_units(unit), true};
    if (!crs.geographic) return crs.metres_per_unit ? Units{*crs.metres_per_unit, true} : Units{};
    if (box.min == Vector3{} && box.max == Vector3{}) return {};  // the box of no points
    const std::string label = crs.name.empty() ? "the CRS" : fmt::format("the CRS ({})", crs.name);
    if (could_be_degrees(box)) {
        fail(ErrorCode::invalid_data,
             "x and y are degrees, which give no distances: project them first, for example to UTM, or name "
             "their unit if {} is wrong",
             label);
    }
    if (warn) {
        warn(fmt::format(
            "{} says degrees, but the coordinates cannot be degrees; lengths are in the data's own unit",
            label));
    }
    return {};
}

}  // namespace pointcl::io
