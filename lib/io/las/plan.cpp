#include "io/las/plan.hpp"

#include <chrono>

#include "core/fail.hpp"
#include "io/field_key.hpp"
#include "io/las/chunk_codec.hpp"
#include "io/las/crs_records.hpp"
#include "io/las/extra_bytes.hpp"

namespace pointcl::io::las {
namespace {

std::optional<Mapping> map_by_name(const Column& column, const Cloud& cloud) {
    const Field* field = cloud.find(column.field.name);
    if (!field || field->components != 1) return std::nullopt;
    return Mapping{column, static_cast<std::size_t>(field - cloud.fields.data())};
}

std::optional<Mapping> map_by_meaning(const Column& column, const Cloud& cloud) {
    if (auto mapping = map_by_name(column, cloud); mapping && fits(*mapping, cloud)) return mapping;
    for (std::size_t i = 0; i < cloud.fields.size(); ++i) {
        Mapping mapping{column, i};
        if (field_key(cloud.fields[i].name) == field_key(column.field.name) && fits(mapping, cloud))
            return mapping;
    }
    return std::nullopt;
}

bool is_colour(const Mapping& mapping) {
    const std::string& name = mapping.column.field.name;
    return name == "red" || name == "green" || name == "blue";
}

/// LAS colours come in threes and have 16 bits; the standard widens 8-bit ones by 256.
void settle_colours(std::vector<Mapping>& mappings, const Cloud& cloud) {
    if (std::ranges::count_if(mappings, is_colour) < 3) std::erase_if(mappings, is_colour);
    const bool wide = std::ranges::any_of(mappings, [&](Mapping mapping) {
        mapping.factor = 256;
        return is_colour(mapping) &&
               (cloud.fields[mapping.field].type == DataType::uint16 || !fits(mapping, cloud));
    });
    for (Mapping& mapping : mappings) {
        if (is_colour(mapping) && !wide) mapping.factor = 256;
    }
}

/// Picks the point format that gives the most fields a standard place.
void choose_format(Packing& packing, const Cloud& cloud) {
    // Among equals, a 1.4 format wins: its wider fields leave more room for later batches.
    for (const int format : {6, 7, 8, 0, 1, 2, 3}) {
        const bool has_rank = std::ranges::any_of(cloud.fields, [](const Field& field) {
            return field_key(field.name) ==
                   "scananglerank";  // the one field that only the older formats have
        });
        if (format < first_extended_format && !has_rank) break;
        std::vector<Mapping> mappings;
        for (const Column& column : standard_columns(format)) {
            if (const auto mapping = map_by_meaning(column, cloud)) mappings.push_back(*mapping);
        }
        settle_colours(mappings, cloud);
        if (format == first_extended_format || mappings.size() > packing.mappings.size()) {
            packing.format = format;
            packing.mappings = std::move(mappings);
        }
    }
}

/// Cuts a field into as many columns as LAS needs to describe it.
std::vector<Mapping> split(const Field& field, std::size_t index) {
    const bool scaled = field.scale != 1 || field.offset != 0;
    const std::size_t most = scaled ? 3 : max_components(field.type);
    const bool whole = field.components <= most;
    const std::size_t step = whole || most > 3 ? most : 1;
    std::vector<Mapping> parts;
    for (std::size_t component = 0; component < field.components; component += step) {
        const std::string suffix = whole ? "" : fmt::format("_{}", parts.size());
        const Field part{.name = field.name + suffix,
                         .type = field.type,
                         .components = std::min(step, field.components - component),
                         .description = field.description,
                         .scale = field.scale,
                         .offset = field.offset};
        parts.push_back({{part}, index, component});
    }
    return parts;
}

bool same_description(const Field& a, const Field& b) {
    return a.name == b.name && a.type == b.type && a.components == b.components && a.scale == b.scale &&
           a.offset == b.offset && a.description == b.description;
}

/// Gives each field without a standard place its extra bytes. `old` are those of the file that was read.
std::vector<Extra> add_extras(Packing& packing, const Cloud& cloud, const std::vector<Extra>& old,
                              const Warn& warn) {
    const auto find_old = [&](const Field& field) {
        return std::ranges::find_if(old,
                                    [&](const Extra& e) { return same_description(e.column.field, field); });
    };
    std::vector<Mapping> wanted;
    for (std::size_t i = 0; i < cloud.fields.size(); ++i) {
        if (std::ranges::count(packing.mappings, i, &Mapping::field) > 0) continue;
        const auto kept = find_old(cloud.fields[i]);
        if (kept != old.end() && (!kept->descriptor.empty() || i + 1 == cloud.fields.size())) {
            wanted.push_back({kept->column, i});
            continue;
        }
        for (Mapping& part : split(cloud.fields[i], i)) {
            // An earlier run may have stored this field under a shortened name, or in parts.
            const std::string_view name = shortened(part.column.field.name, ExtraNames::max_size);
            std::erase_if(wanted, [&](const Mapping& other) {
                return other.column.field.name == name && find_old(other.column.field) != old.end();
            });
            wanted.push_back(std::move(part));
        }
    }

    std::vector<Extra> extras;
    ExtraNames names(packing.format);
    std::size_t at = standard_size(packing.format);
    for (Mapping& mapping : wanted) {
        Field& field = mapping.column.field;
        const auto kept = find_old(field);
        const std::string name = names.take(field.name);
        if (name != field.name) {
            warn(fmt::format("LAS cannot hold field '{}' under that name, so it is stored as '{}'",
                             field.name, name));
            field.name = name;
        }
        mapping.column.at = at;
        at += mapping.column.width();
        // Bytes without a description can stay so only at the end of the record.
        const bool reuse = kept != old.end() && (!kept->descriptor.empty() || &mapping == &wanted.back());
        extras.push_back({mapping.column, reuse ? kept->descriptor : describe(field)});
        packing.mappings.push_back(mapping);
    }
    if (at > UINT16_MAX) {
        fail(ErrorCode::unsupported, "a point takes {} bytes; LAS allows {}", at, UINT16_MAX);
    }
    packing.blank.resize(at);
    return extras;
}

/// A point that does not say otherwise is the first return of one.
void default_returns(Packing& packing) {
    for (const Column& column : standard_columns(packing.format)) {
        const std::string& name = column.field.name;
        const auto fills_it = [&](const Mapping& mapping) { return mapping.column.field.name == name; };
        if ((name == "return_number" || name == "number_of_returns") &&
            std::ranges::none_of(packing.mappings, fills_it)) {
            packing.blank[column.at] |= std::byte{1} << column.shift;
        }
    }
}

Bytes new_header() {
    using namespace std::chrono;
    const sys_days today = floor<days>(system_clock::now());
    const year this_year = year_month_day(today).year();
    Bytes bytes = header::blank();
    header::encoding.set(bytes, header::crs_is_wkt);
    header::system.set(bytes, "OTHER");
    header::software.set(bytes, "pointcl");
    header::day.set(bytes, static_cast<std::uint16_t>((today - sys_days(this_year / 1 / 1)).count() + 1));
    header::year.set(bytes, static_cast<std::uint16_t>(static_cast<int>(this_year)));
    return bytes;
}

/// Drops the records that describe where points lay in the old file.
void drop_indexes(Metadata& las, const Warn& warn) {
    const Record* laszip = las.find(laszip_record);
    const bool hidden_index = laszip && laszip->payload.size() >= laszip_vlr::items_at &&
                              laszip_vlr::trailing_records.get(laszip->payload) > 0;
    std::erase_if(las.records, [](const Record& record) { return record.is(laszip_record); });
    if (std::erase_if(las.records, [](const Record& record) { return record.user() == "copc"; }) > 0) {
        warn(
            "the COPC records hold byte offsets into the input, so they are dropped: the output is not COPC");
    }
    const auto is_lax = [](const Record& record) { return record.is({"LAStools", 30}); };
    if (std::erase_if(las.records, is_lax) > 0 || hidden_index) {
        warn("the LAX spatial index refers to the input, so it is dropped");
    }
    if (las.minor_version() >= 3 && (header::encoding.get(las.header) & header::waveforms_outside)) {
        warn("the waveforms are in the .wdp file beside the input; copy it if you need them");
    }
}

Box box_to_hold(const Extent& first, const std::optional<Box>& bounds) {
    if (!bounds) return first.box;
    const std::array corners{bounds->min, bounds->max};
    Extent all = first;
    all.add(PointView(corners));
    return all.box;
}

}  // namespace

Plan make_plan(const Cloud& first, const Extent& extent, bool only_batch, const WriteOptions& options) {
    Plan plan;
    auto& [las, packing] = plan;
    const auto* original = dynamic_cast<const Metadata*>(first.details.get());
    std::vector<Extra> old_extras;
    if (original) {
        las = *original;
        drop_indexes(las, options.warn);
        old_extras = read_extras(las, [](const std::string& /*the reader gave it*/) {});
        packing.format = las.format();
        packing.grid = las.grid();
        for (const Column& column : standard_columns(packing.format)) {
            if (const auto mapping = map_by_name(column, first)) packing.mappings.push_back(*mapping);
        }
    } else {
        las.header = new_header();
        choose_format(packing, first);
    }
    write_extras(las, add_extras(packing, first, old_extras, options.warn));
    default_returns(packing);
    write_crs(las, first.crs);
    if (!original && first.crs.wkt.empty() && (first.crs.geographic || first.crs.metres_per_unit))
        options.warn("the CRS has no WKT, so it is left out, and with it the coordinates' unit");

    const Box box = box_to_hold(extent, options.bounds);
    const bool has_points = extent.valid_points > 0 || options.bounds;
    if (!original || (has_points && (las.needs_new_grid || !packing.grid.holds(box)))) {
        if (original)
            options.warn("the points no longer fit the input's scale and offset, so they get new ones");
        packing.grid = choose_grid(first, box, only_batch, options);
    }
    header::scale.set(las.header, packing.grid.scale);
    header::offset.set(las.header, packing.grid.offset);
    header::format.set(las.header, static_cast<std::uint8_t>(packing.format));
    header::record_size.set(las.header, static_cast<std::uint16_t>(packing.blank.size()));
    return plan;
}

}  // namespace pointcl::io::las
