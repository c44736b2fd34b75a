#include "pipelines/scenes/features.hpp"

#include <algorithm>
#include <cmath>

#include "core/fail.hpp"
#include "io/field_key.hpp"
#include "pipelines/scenes/terrain.hpp"

namespace pointcl::survey {
namespace {

using Kind = Features::Kind;

Features::Part part_named(const std::string& name) {
    constexpr std::string_view field = "field:";
    if (name.starts_with(field) && name != field) return {Kind::field, 1, name.substr(field.size())};
    if (name == "one") return {Kind::one, 1};
    if (name == "offset") return {Kind::offset, 3};
    if (name == "count") return {Kind::count, 1};
    if (name == "heights") return {Kind::heights, Terrain::scales};
    if (name == "tree_position") return {Kind::tree_position, 3};
    if (name == "returns") return {Kind::returns, 2};
    if (name == "intensity") return {Kind::intensity, 1};
    if (name == "colour" || name == "color") return {Kind::colour, 3};
    fail(ErrorCode::invalid_argument,
         "there is no feature '{}'; there are one, offset, count, heights, returns, intensity, colour, "
         "tree_position and field:NAME",
         name);
}

std::vector<std::string> fields_of(const Features::Part& part) {
    if (part.kind == Kind::returns) return {"return_number", "number_of_returns"};
    if (part.kind == Kind::intensity) return {"intensity"};
    if (part.kind == Kind::colour) return {"red", "green", "blue"};
    if (part.kind == Kind::field) return {part.field};
    return {};
}

/// Turns the values of a point's fields into its attributes. No other point has a say, so that tiles agree.
void convert(Kind kind, bool are_integers, Vector3& values) {
    if (kind == Kind::returns) {
        const auto [number, returns, unused] = values;
        values = {number >= 1 && number < returns ? 1.0 : 0.0, number > 1 && number <= returns ? 1.0 : 0.0};
    } else if (kind == Kind::intensity) {
        values[0] = std::log1p(std::max(values[0], 0.0)) / 8;
    } else if (kind == Kind::colour) {
        const double brightest = std::ranges::max(values);
        const double full = brightest > 255 ? 65535 : brightest > 1 || are_integers ? 255 : 1;
        for (double& value : values) value /= full;
    }
}

}  // namespace

const Field* find_field(const Cloud& cloud, const std::string& name) {
    if (const Field* exact = cloud.find(name); exact && exact->components == 1) return exact;
    const auto found = std::ranges::find_if(cloud.fields, [key = io::field_key(name)](const Field& field) {
        return field.components == 1 && io::field_key(field.name) == key;
    });
    return found == cloud.fields.end() ? nullptr : &*found;
}

Features::Features(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (std::ranges::count(names, name) > 1)
            fail(ErrorCode::invalid_argument, "the feature '{}' is named twice", name);
        parts_.push_back(part_named(name));
    }
}

bool Features::has(Kind kind) const {
    return std::ranges::count(parts_, kind, &Part::kind) > 0;
}

std::size_t Features::channels() const {
    std::size_t sum = 0;
    for (const Part& part : parts_) sum += part.channels;
    return sum;
}

std::size_t Features::channel_of(Kind kind) const {
    std::size_t first = 0;
    for (auto part = parts_.begin(); part != parts_.end() && part->kind != kind; ++part)
        first += part->channels;
    return first;
}

std::size_t Features::attributes() const {
    std::size_t sum = 0;
    for (const Part& part : parts_) sum += part.is_attribute() ? part.channels : 0;
    return sum;
}

std::size_t Features::attribute_of(Kind kind) const {
    std::size_t first = 0;
    for (const Part& part : parts_) {
        if (part.kind == kind) break;
        first += part.is_attribute() ? part.channels : 0;
    }
    return first;
}

std::string Features::missing_field(const Cloud& cloud) const {
    for (const Part& part : parts_) {
        for (const std::string& name : fields_of(part)) {
            if (part.kind != Kind::returns && !find_field(cloud, name)) return name;
        }
    }
    return {};
}

std::vector<float> Features::attributes_of(const Cloud& cloud) const {
    const std::size_t width = attributes();
    std::vector<float> attributes(cloud.size() * width);
    std::size_t end = 0;
    for (const Part& part : parts_) {
        if (!part.is_attribute()) continue;
        const std::size_t first = std::exchange(end, end + part.channels);
        std::vector<const Field*> fields;
        for (const std::string& name : fields_of(part)) fields.push_back(find_field(cloud, name));
        if (std::ranges::count(fields, nullptr) > 0) continue;
        const bool are_integers =
            fields[0]->type != DataType::float32 && fields[0]->type != DataType::float64;
        for (std::size_t row = 0; row < cloud.size(); ++row) {
            Vector3 values{};
            for (std::size_t i = 0; i < fields.size(); ++i) values[i] = fields[i]->value(row);
            convert(part.kind, are_integers, values);
            constexpr double no_data = 1e18;
            for (std::size_t i = 0; i < part.channels; ++i) {
                if (std::abs(values[i]) < no_data)
                    attributes[row * width + first + i] = static_cast<float>(values[i]);
            }
        }
    }
    return attributes;
}

}  // namespace pointcl::survey
