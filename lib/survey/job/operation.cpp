#include "survey/job/operation.hpp"

#include <algorithm>
#include <cmath>

#include "core/visit_type.hpp"
#include "spatial/reach.hpp"

namespace pointcl::survey {
namespace {

template <class T>
std::span<T> values_of(Field& field) {
    return {reinterpret_cast<T*>(field.bytes.data()), field.bytes.size() / sizeof(T)};
}

}  // namespace

Moments Moments::of(std::span<const float> values) {
    Moments moments;
    for (const float value : values) {
        if (std::isfinite(value)) moments.count += 1, moments.mean += value;
    }
    moments.mean /= std::max(1.0, moments.count);
    for (const float value : values) {
        if (std::isfinite(value)) moments.squares += (value - moments.mean) * (value - moments.mean);
    }
    return moments;
}

void Moments::add(const Moments& other) {
    const double share = other.count / std::max(1.0, count + other.count), step = other.mean - mean;
    squares += other.squares + step * step * count * share;
    mean += step * share;
    count += other.count;
}

std::size_t Operation::row_bytes() const {
    std::size_t bytes = 0;
    for (const Field& column : columns) bytes += width_of(column);
    return bytes;
}

Answers answer(const Operation& operation, const Context& context, const Question& question,
               bool with_reach) {
    Answers answers{operation.columns};
    if (operation.scope == Scope::voxel) {
        const auto kept =
            pointcl::voxel_thin(context, question.points, operation.length).download<std::int32_t>();
        answers.columns[0].bytes.resize(question.size());
        for (const std::int32_t row : kept) answers.columns[0].bytes[row] = std::byte{1};
        return answers;
    }

    Index index(context, question.points);
    answers.origin = index.origin();
    with_reach &= operation.scope == Scope::nearest;
    if (with_reach) index = detail::recording_reach(index);
    const std::vector<Array> arrays = operation.search(index, question);
    for (std::size_t i = 0; i < arrays.size(); ++i) download(arrays[i], answers.columns[i]);
    if (with_reach) answers.reach = detail::recorded_reach(index);
    if (operation.counts_duplicates) answers.duplicates = mark_duplicates(index).download<std::uint8_t>();
    return answers;
}

void download(const Array& array, Field& column) {
    column.bytes.resize(array.size() * size_of(column.type));
    visit_type(column.type, [&](auto zero) { array.download(values_of<decltype(zero)>(column)); });
}

Field component_of(const Field& column, std::size_t component, std::string name) {
    Field part{std::move(name), column.type, 1,
               std::vector<std::byte>(column.bytes.size() / column.components), column.description};
    visit_type(column.type, [&](auto zero) {
        const auto all = column.as<decltype(zero)>();
        const auto own = values_of<decltype(zero)>(part);
        for (std::size_t row = 0; row < own.size(); ++row)
            own[row] = all[row * column.components + component];
    });
    return part;
}

Columns rows_of(const Columns& fields, std::size_t first, std::size_t rows) {
    Columns part;
    for (const Field& field : fields) {
        const auto bytes = std::span(field.bytes).subspan(first * width_of(field), rows * width_of(field));
        part.push_back(
            {field.name, field.type, field.components, {bytes.begin(), bytes.end()}, field.description});
    }
    return part;
}

Columns missing_rows(Columns layout, std::size_t rows) {
    for (Field& column : layout) {
        column.bytes.assign(rows * width_of(column), {});
        if (column.type == DataType::float32) std::ranges::fill(values_of<float>(column), NAN);
        if (column.type == DataType::int32) std::ranges::fill(values_of<std::int32_t>(column), -1);
    }
    return layout;
}

}  // namespace pointcl::survey
