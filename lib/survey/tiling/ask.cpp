#include "survey/tiling/ask.hpp"

#include <numeric>

namespace pointcl::survey {
namespace {

/// Thinning settles a tie by the order of the points, which must be the survey's in every tile.
Answers answer_in_order(const Run& run, const Context& context, std::span<const Record> records) {
    std::vector<std::uint32_t> order(records.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return records[row].id; });
    std::vector<Vector3> xyz;
    xyz.reserve(order.size());
    for (const std::uint32_t row : order) xyz.push_back(records[row].xyz);
    Answers answers = answer(run.operation, context, {PointView(xyz)}, false);
    const std::vector<std::byte> flags = answers.columns[0].bytes;
    for (std::size_t i = 0; i < order.size(); ++i) answers.columns[0].bytes[order[i]] = flags[i];
    return answers;
}

}  // namespace

Answers ask(const Run& run, const Context& context, std::span<const Record> records,
            std::span<const Record> queries) {
    const Operation& operation = run.operation;
    Question question{view_of(records), {}, run.units.scale};
    if (!operation.is_self()) question.queries = view_of(queries);
    Answers answers = operation.scope == Scope::voxel ? answer_in_order(run, context, records)
                                                      : answer(operation, context, question, true);
    if (operation.is_self()) queries = records;
    answers.reach.resize(queries.size(), static_cast<float>(fixed_reach(operation)));
    for (std::size_t row = 0; row < queries.size(); ++row) {
        const Vector3& point = queries[row].xyz;
        float& reach = answers.reach[row];
        if (reach > 0)
            reach = beyond_rounding(reach, point, operation.scope == Scope::voxel ? point : answers.origin);
    }
    if (operation.gives_rows) {
        auto* rows = reinterpret_cast<std::int32_t*>(answers.columns[0].bytes.data());
        for (std::int32_t& row : std::span(rows, queries.size() * operation.k)) {
            if (row >= 0) row = static_cast<std::int32_t>(records[row].row());
        }
    }
    return answers;
}

float beyond_rounding(double distance, const Vector3& point, const Vector3& origin) {
    double magnitude = distance;
    for (std::size_t axis = 0; axis < 3; ++axis) magnitude += std::abs(point[axis] - origin[axis]);
    return static_cast<float>(distance + 0x1p-20 * magnitude);
}

double fixed_reach(const Operation& operation) {
    if (operation.scope == Scope::nearest) return infinity;
    return operation.scope == Scope::ball ? operation.length : 1.75 * operation.length;  // past the diagonal
}

}  // namespace pointcl::survey
