#include "io/table/columns.hpp"

#include <fmt/format.h>

#include "core/fail.hpp"
#include "core/visit_type.hpp"
#include "io/copy_strided.hpp"
#include "io/lower_case.hpp"

namespace pointcl::io {

void require_few_values(std::size_t values) {
    if (values <= max_values_per_point) return;
    fail(ErrorCode::unsupported, "a point has more than the limit of {} values", max_values_per_point);
}

std::size_t pack_rows(Columns& columns) {
    const std::size_t size = pack_columns(columns, 1);
    for (Column& column : columns) column.stride = size;
    return size;
}

std::size_t pack_columns(Columns& columns, std::size_t rows) {
    std::size_t size = 0;
    std::size_t values = 0;
    for (Column& column : columns) {
        require_few_values(column.components);
        require_few_values(values += column.components);
        column.offset = size * rows;
        column.stride = column.width();
        size += column.width();
    }
    return size;
}

std::optional<std::size_t> find_column(const Columns& columns, std::string_view name) {
    auto found = std::ranges::find(columns, name, &Column::name);
    if (found == columns.end()) {
        found =
            std::ranges::find(columns, name, [](const Column& column) { return lower_case(column.name); });
    }
    if (found == columns.end()) return std::nullopt;
    return static_cast<std::size_t>(found - columns.begin());
}

std::array<std::size_t, 3> find_axes(const Columns& columns) {
    std::array<std::size_t, 3> axes{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::optional<std::size_t> index = find_column(columns, axis_names[axis]);
        if (!index || columns[*index].components != 1) {
            fail(ErrorCode::invalid_data, "the points have no coordinate named {}", axis_names[axis]);
        }
        axes[axis] = *index;
    }
    return axes;
}

void check_column_names(const std::vector<std::string>& names, std::size_t available) {
    for (const std::string_view axis : axis_names) {
        if (std::ranges::count(names, axis, lower_case) == 1) continue;
        fail(ErrorCode::invalid_argument, "the column names '{}' must hold {} once", fmt::join(names, ","),
             axis);
    }
    if (names.size() <= available) return;
    fail(ErrorCode::invalid_argument, "{} column names were given, but there are {} columns", names.size(),
         available);
}

std::string default_column_name(std::size_t index) {
    return fmt::format("column{}", index + 1);
}

std::string UniqueNames::claim(const std::string& wanted) {
    std::string name = wanted;
    while (!uses_.emplace(name, 1).second) name = fmt::format("{}_{}", wanted, ++uses_[wanted]);
    return name;
}

RecordDecoder::RecordDecoder(const Columns& columns, bool big_endian, bool coordinates_only)
    : big_endian_(big_endian) {
    const std::array<std::size_t, 3> axes = find_axes(columns);
    for (std::size_t axis = 0; axis < 3; ++axis) axes_[axis] = columns[axes[axis]];
    if (coordinates_only) return;
    UniqueNames names;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const Column& column = columns[i];
        if (column.name == skipped_name || column.components == 0 || std::ranges::count(axes, i) > 0)
            continue;
        fields_.push_back(column);
        fields_.back().name = names.claim(column.name.empty() ? default_column_name(i) : column.name);
    }
}

std::vector<Field> RecordDecoder::fields() const {
    std::vector<Field> result;
    result.reserve(fields_.size());
    for (const Column& column : fields_) result.push_back({column.name, column.type, column.components});
    return result;
}

bool RecordDecoder::has_float32_coordinates() const {
    return std::ranges::count(axes_, DataType::float32, &Column::type) == 3;
}

void RecordDecoder::append(const char* block, std::size_t first, std::size_t count, Cloud& cloud) const {
    if (count == 0) return;
    const std::size_t rows = cloud.size();
    cloud.xyz.resize(3 * (rows + count));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t stride = axes_[axis].stride;
        const char* source = block + axes_[axis].offset + first * stride;
        double* target = &cloud.xyz[3 * rows + axis];
        visit_type(axes_[axis].type, [=, big_endian = big_endian_](auto zero) {
            for (std::size_t i = 0; i < count; ++i) {
                target[3 * i] =
                    static_cast<double>(load_value<decltype(zero)>(source + i * stride, big_endian));
            }
        });
    }
    for (std::size_t i = 0; i < fields_.size(); ++i) {
        const Column& column = fields_[i];
        const std::size_t width = column.width();
        std::vector<std::byte>& bytes = cloud.fields[i].bytes;
        bytes.resize((rows + count) * width);
        copy_strided(block + column.offset + first * column.stride, column.stride, &bytes[rows * width],
                     width, width, count);
        if (!big_endian_) continue;
        const std::size_t size = size_of(column.type);
        for (std::size_t at = rows * width; at < bytes.size(); at += size) {
            std::reverse(&bytes[at], &bytes[at] + size);
        }
    }
}

}  // namespace pointcl::io
