#include <pointcl/cloud.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "core/visit_type.hpp"

namespace pointcl {

double Field::value(std::size_t row, std::size_t component) const {
    return visit_type(type, [&](auto stored) {
        std::memcpy(&stored, bytes.data() + (row * components + component) * sizeof(stored), sizeof(stored));
        return static_cast<double>(stored) * scale + offset;
    });
}

void Field::require_type(DataType wanted) const {
    if (wanted != type) {
        fail(ErrorCode::invalid_argument, "field '{}' holds {}, not {}", name, name_of(type),
             name_of(wanted));
    }
}

const Field* Cloud::find(std::string_view name) const {
    const auto found = std::ranges::find(fields, name, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

void Cloud::set(Field field) {
    if (field.components == 0 || field.bytes.size() != size() * field.components * size_of(field.type)) {
        fail(ErrorCode::invalid_argument, "field '{}' has {} bytes, which is not {} x {} {} values",
             field.name, field.bytes.size(), size(), field.components, name_of(field.type));
    }
    const auto found = std::ranges::find(fields, field.name, &Field::name);
    if (found == fields.end()) {
        fields.push_back(std::move(field));
    } else {
        *found = std::move(field);
    }
}

void Cloud::append(const Cloud& more) {
    const auto same_layout = [](const Field& a, const Field& b) {
        return a.name == b.name && a.type == b.type && a.components == b.components && a.scale == b.scale &&
               a.offset == b.offset;
    };
    if (!std::ranges::equal(fields, more.fields, same_layout)) {
        fail(ErrorCode::invalid_argument, "append: the two clouds have different fields");
    }
    if (&more == this) return append(Cloud(more));
    xyz.insert(xyz.end(), more.xyz.begin(), more.xyz.end());
    for (std::size_t i = 0; i < fields.size(); ++i) {
        fields[i].bytes.insert(fields[i].bytes.end(), more.fields[i].bytes.begin(),
                               more.fields[i].bytes.end());
    }
}

Cloud Cloud::select(std::span<const std::size_t> rows) const {
    Cloud result{.crs = crs, .details = details};
    result.xyz.reserve(3 * rows.size());
    for (const std::size_t row : rows) {
        if (row >= size()) fail(ErrorCode::invalid_argument, "select: no row {} in {} points", row, size());
        result.xyz.insert(result.xyz.end(), &xyz[3 * row], &xyz[3 * row] + 3);
    }
    for (const Field& field : fields) {
        const std::size_t width = field.components * size_of(field.type);
        std::vector<std::byte> bytes(rows.size() * width);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            std::memcpy(&bytes[i * width], &field.bytes[rows[i] * width], width);
        }
        result.fields.push_back({field.name, field.type, field.components, std::move(bytes),
                                 field.description, field.scale, field.offset});
    }
    return result;
}

void Extent::add(const PointView& points) {
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Vector3 point = points[row];
        if (!vectors::is_finite(point)) continue;
        if (valid_points++ == 0) box = {point, point};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            box.min[axis] = std::min(box.min[axis], point[axis]);
            box.max[axis] = std::max(box.max[axis], point[axis]);
        }
    }
}

}  // namespace pointcl
