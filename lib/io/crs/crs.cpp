#include "io/crs/crs.hpp"

#include <proj_experimental.h>

#include "core/fail.hpp"
#include "io/crs/proj.hpp"

namespace pointcl::io {
namespace {

using namespace proj;

enum class Key : std::uint16_t {
    model = 1024,
    citation = 1026,
    geodetic_crs = 2048,
    geodetic_length = 2052,
    projected_crs = 3072,
    projected_citation = 3073,
    projected_length = 3076,
    projected_length_size = 3077,
    vertical_crs = 4096,
    vertical_length = 4099,
};

constexpr int projected_model = 1;
constexpr int geographic_model = 2;

class KeyDirectory {
public:
    explicit KeyDirectory(const GeoKeys& keys) : keys_(keys) {}

    [[nodiscard]] bool has(Key key) const { return find(key, in_place).has_value(); }

    /// Nothing for "undefined", "user-defined" and private codes.
    [[nodiscard]] std::optional<int> code(Key key) const {
        const auto entry = find(key, in_place);
        return entry && entry->value > 0 && entry->value < 32767 ? std::optional<int>(entry->value)
                                                                 : std::nullopt;
    }

    [[nodiscard]] std::optional<double> number(Key key) const {
        const auto entry = find(key, in_doubles);
        if (!entry || entry->value >= keys_.doubles.size()) return std::nullopt;
        return keys_.doubles[entry->value];
    }

    [[nodiscard]] std::string text(Key key) const {
        const auto entry = find(key, in_text);
        if (!entry || entry->value >= keys_.text.size()) return {};
        const auto all =
            std::string_view(keys_.text.data(), keys_.text.size()).substr(entry->value, entry->count);
        return std::string(all.substr(0, std::min(all.find('|'), all.find('\0'))));
    }

private:
    static constexpr std::uint16_t in_place = 0;
    static constexpr std::uint16_t in_doubles = 34736;
    static constexpr std::uint16_t in_text = 34737;

    struct Entry {
        std::uint16_t count;
        std::uint16_t value;
    };

    [[nodiscard]] std::optional<Entry> find(Key key, std::uint16_t place) const {
        const auto& words = keys_.directory;
        for (std::size_t i = 4; i + 4 <= words.size() && i / 4 <= words[3]; i += 4) {
            if (Key{words[i]} == key && words[i + 1] == place) return Entry{words[i + 2], words[i + 3]};
        }
        return std::nullopt;
    }

    const GeoKeys& keys_;
};

std::optional<Unit> horizontal_unit(const Proj& proj, const KeyDirectory& keys) {
    if (auto unit = proj.epsg_length(keys.code(Key::projected_length))) return unit;
    const std::optional<double> size = keys.number(Key::projected_length_size);
    return size && is_length(*size) ? std::optional(Unit{"user-defined", *size}) : std::nullopt;
}

/// Files often pair the code of a CRS in metres with a unit key that says feet. The key is what they mean.
void apply_unit(const Proj& proj, const std::optional<Unit>& unit, Object& crs,
                std::optional<double>& metres) {
    if (!unit) return;
    if (crs && metres && std::abs(*metres / unit->metres - 1) > 1e-9) {
        const std::string name = fmt::format("{} ({})", name_of(crs), unit->name);
        crs.reset(proj_crs_alter_cs_linear_unit(proj.get(), crs.get(), unit->name.c_str(), unit->metres,
                                                nullptr, nullptr));
        if (crs) crs.reset(proj_alter_name(proj.get(), crs.get(), name.c_str()));
    }
    metres = unit->metres;
}

}  // namespace

Crs crs_from_wkt(const std::string& wkt, const GeoKeys& keys) {
    if (wkt.find_first_not_of(" \t\r\n'\"") == std::string::npos) return {};
    const Proj proj;
    const Object crs = proj.wkt_crs(wkt);
    if (!crs || !proj_is_crs(crs.get())) fail(ErrorCode::invalid_data, "PROJ cannot read its WKT");
    Axes axes = proj.axes_of(crs);
    if (!axes.vertical) {
        const auto unit = proj.epsg_length(KeyDirectory(keys).code(Key::vertical_length));
        if (unit) axes.vertical = unit->metres;
    }
    return {name_of(crs), wkt, axes.geographic, axes.metres_per_unit()};
}

Crs crs_from_epsg(int code) {
    const Proj proj;
    const Object crs = proj.epsg_crs(code);
    if (!crs) fail(ErrorCode::invalid_data, "PROJ does not know EPSG:{}", code);
    const Axes axes = proj.axes_of(crs);
    return {name_of(crs), proj.wkt_of(crs), axes.geographic, axes.metres_per_unit()};
}

Crs crs_from_geo_keys(const GeoKeys& geo_keys) {
    if (geo_keys.directory.size() <= 4) return {};
    const KeyDirectory keys(geo_keys);
    const Proj proj;

    const std::optional<int> model = keys.code(Key::model);
    const bool projected = keys.code(Key::projected_crs) || model == projected_model ||
                           (model != geographic_model && keys.has(Key::projected_crs));
    const std::optional<int> code = keys.code(projected ? Key::projected_crs : Key::geodetic_crs);
    Object crs = proj.epsg_crs(code);
    Axes axes = proj.axes_of(crs);
    if (!crs && !projected && model == geographic_model) axes.geographic = true;
    if (!axes.geographic) {
        std::optional<Unit> unit = horizontal_unit(proj, keys);
        if (!unit && !axes.horizontal && !code) unit = proj.epsg_length(keys.code(Key::geodetic_length));
        apply_unit(proj, unit, crs, axes.horizontal);
        if (code && !crs && !unit) fail(ErrorCode::invalid_data, "PROJ does not know EPSG:{}", *code);
    }

    Object heights = proj.epsg_crs(keys.code(Key::vertical_crs));
    if (heights && proj_get_type(heights.get()) != PJ_TYPE_VERTICAL_CRS) heights.reset();
    if (heights) axes.vertical = proj.axes_of(heights).vertical;
    apply_unit(proj, proj.epsg_length(keys.code(Key::vertical_length)), heights, axes.vertical);
    if (crs && heights) {
        const std::string name = fmt::format("{} + {}", name_of(crs), name_of(heights));
        Object both(proj_create_compound_crs(proj.get(), name.c_str(), crs.get(), heights.get()));
        if (both) crs = std::move(both);
    }

    Crs result{.geographic = axes.geographic, .metres_per_unit = axes.metres_per_unit()};
    if (crs) {
        result.name = name_of(crs);
        result.wkt = proj.wkt_of(crs);
    } else if (result.geographic || result.metres_per_unit) {
        result.name = keys.text(Key::projected_citation);
        if (result.name.empty()) result.name = keys.text(Key::citation);
        if (result.name.empty()) result.name = code ? fmt::format("EPSG:{}", *code) : "user-defined";
    }
    return result;
}

}  // namespace pointcl::io
