#include "io/las/extra_bytes.hpp"

#include <array>
#include <cmath>
#include <optional>

#include "core/fail.hpp"

namespace pointcl::io::las {
namespace {

constexpr std::size_t descriptor_size = 192;
constexpr std::size_t max_descriptors = max_vlr_payload / descriptor_size;
constexpr Slot<std::uint8_t> type_slot{2};
constexpr Slot<std::uint8_t> options_slot{3};  // for untyped bytes, their number
constexpr TextSlot name_slot{4, ExtraNames::max_size};
constexpr Slot<Vector3> scale_slot{112};
constexpr Slot<Vector3> offset_slot{136};
constexpr TextSlot description_slot{160, 32};
constexpr std::uint8_t has_scale = 8;
constexpr std::uint8_t has_offset = 16;

/// Code 0 is untyped bytes, 1 to 10 are these, 11 to 20 pairs of them and 21 to 30 triples.
constexpr std::array types{DataType::uint8,   DataType::int8,   DataType::uint16, DataType::int16,
                           DataType::uint32,  DataType::int32,  DataType::uint64, DataType::int64,
                           DataType::float32, DataType::float64};

std::optional<Field> parse(ByteSpan descriptor) {
    const std::size_t code = type_slot.get(descriptor);
    const std::uint8_t options = options_slot.get(descriptor);
    if (code > 3 * types.size() || (code == 0 && options == 0)) return std::nullopt;
    Field field{.name = name_slot.get(descriptor),
                .type = code == 0 ? DataType::uint8 : types[(code - 1) % types.size()],
                .components = code == 0 ? options : (code - 1) / types.size() + 1,
                .description = description_slot.get(descriptor)};
    if (code == 0) return field;

    // A Field has one scale and offset, so components that differ in them keep their stored values.
    const Vector3 scale = options & has_scale ? scale_slot.get(descriptor) : Vector3{1, 1, 1};
    const Vector3 offset = options & has_offset ? offset_slot.get(descriptor) : Vector3{};
    bool shared = std::isnormal(scale[0]) && std::isfinite(offset[0]);
    for (std::size_t i = 1; i < field.components; ++i) {
        shared = shared && scale[i] == scale[0] && offset[i] == offset[0];
    }
    if (shared) {
        field.scale = scale[0];
        field.offset = offset[0];
    }
    return field;
}

/// Some programs spread the descriptors over several records.
Bytes all_descriptors(const Metadata& las) {
    Bytes bytes;
    for (const Record& record : las.records) {
        if (!record.is(extra_bytes_record)) continue;
        const std::size_t whole = record.payload.size() / descriptor_size * descriptor_size;
        append(bytes, ByteSpan(record.payload).first(whole));
    }
    return bytes;
}

void require_within_limit(std::size_t descriptors) {
    if (descriptors <= max_descriptors) return;
    fail(ErrorCode::unsupported, "{} extra fields are past the limit of {}", descriptors, max_descriptors);
}

}  // namespace

std::vector<Extra> read_extras(const Metadata& las, const Warn& warn) {
    const Bytes descriptors = all_descriptors(las);
    require_within_limit(descriptors.size() / descriptor_size);
    std::vector<Extra> extras;
    ExtraNames names(las.format());
    std::size_t at = standard_size(las.format());
    for (std::size_t start = 0; start < descriptors.size(); start += descriptor_size) {
        const ByteSpan descriptor = ByteSpan(descriptors).subspan(start, descriptor_size);
        const std::optional<Field> field = parse(descriptor);
        Column column{field.value_or(Field{}), at};
        if (!field || at + column.width() > las.record_size()) {
            warn(fmt::format("{}, so the extra fields from '{}' on are ignored",
                             field ? "the file declares more extra bytes than its records hold"
                                   : "an extra field has an unknown type",
                             name_slot.get(descriptor)));
            break;
        }
        column.field.name = names.take(field->name);
        at += column.width();
        extras.push_back({std::move(column), {descriptor.begin(), descriptor.end()}});
    }
    if (at < las.record_size()) {
        extras.push_back({{{names.take("extra_bytes"), DataType::uint8, las.record_size() - at}, at}});
    }
    return extras;
}

std::size_t max_components(DataType type) {
    return type == DataType::uint8 ? 255 : 3;
}

Bytes describe(const Field& field) {
    Bytes descriptor(descriptor_size);
    name_slot.set(descriptor, field.name);
    description_slot.set(descriptor, field.description);
    if (field.components > 3) {
        options_slot.set(descriptor, static_cast<std::uint8_t>(field.components));
        return descriptor;
    }
    const auto index = static_cast<std::size_t>(std::ranges::find(types, field.type) - types.begin());
    type_slot.set(descriptor, static_cast<std::uint8_t>(1 + index + (field.components - 1) * types.size()));
    if (field.scale != 1 || field.offset != 0) {
        Vector3 scale{};
        Vector3 offset{};
        std::fill_n(scale.begin(), field.components, field.scale);
        std::fill_n(offset.begin(), field.components, field.offset);
        options_slot.set(descriptor, has_scale | has_offset);
        scale_slot.set(descriptor, scale);
        offset_slot.set(descriptor, offset);
    }
    return descriptor;
}

void write_extras(Metadata& las, const std::vector<Extra>& extras) {
    Bytes descriptors;
    for (const Extra& extra : extras) append(descriptors, extra.descriptor);
    require_within_limit(descriptors.size() / descriptor_size);
    if (descriptors == all_descriptors(las)) return;
    std::erase_if(las.records, [](const Record& record) { return record.is(extra_bytes_record); });
    if (descriptors.empty()) return;
    upgrade_to_1_4(las);  // which defines this VLR; PDAL passes over it in older versions
    las.records.push_back(Record::make(extra_bytes_record, "Extra bytes", descriptors));
}

ExtraNames::ExtraNames(int format) {
    for (const Column& column : standard_columns(format)) taken_.insert(column.field.name);
}

std::string ExtraNames::take(const std::string& name) {
    const std::string_view stem = name.empty() ? std::string_view("unnamed") : name;
    for (int attempt = 0;; ++attempt) {
        const std::string suffix = attempt == 0   ? ""
                                   : attempt == 1 ? "_extra"
                                                  : fmt::format("_extra{}", attempt);
        std::string candidate = std::string(shortened(stem, max_size - suffix.size())) + suffix;
        if (taken_.insert(candidate).second) return candidate;
    }
}

}  // namespace pointcl::io::las
