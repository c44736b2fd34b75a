#include <pointcl/points.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "primitives/matrix.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

/// No survey reaches this; "no data" marks such as FLT_MAX do.
bool is_plausible(const Vector3& point) {
    return std::ranges::all_of(point, [](double coordinate) { return std::abs(coordinate) < 1e30; });
}

/// The median of a sample on each axis, which strays cannot move.
Vector3 bulk_origin(const PointView& points) {
    constexpr std::size_t samples = 1024;
    const std::size_t stratum = std::max<std::size_t>(1, points.size() / samples);
    std::minstd_rand jitter;  // a scanner's rows repeat, so even steps could see one direction alone
    std::vector<Vector3> sample;
    for (std::size_t begin = 0; begin < points.size(); begin += stratum) {
        const std::size_t length = std::min(stratum, points.size() - begin);
        const std::size_t start = jitter() % length;
        for (std::size_t tried = 0; tried < length; ++tried) {
            const Vector3 point = points[begin + (start + tried) % length];
            if (!is_plausible(point)) continue;
            sample.push_back(point);
            break;
        }
    }
    // Missing returns that are stored as zeros may outnumber the real points.
    std::ranges::sort(sample);
    sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
    Vector3 origin{};
    for (std::size_t axis = 0; axis < 3 && !sample.empty(); ++axis) {
        const auto middle = sample.begin() + std::ssize(sample) / 2;
        std::ranges::nth_element(sample, middle, {}, [axis](const Vector3& point) { return point[axis]; });
        origin[axis] = (*middle)[axis];
    }
    return origin;
}

Array narrow(const Context& context, const PointView& points, const Vector3& origin) {
    require_int32_rows(points.size(), "Points");
    Runtime& runtime = runtime_of(context);
    Buffer buffer = runtime.stage("upload", [&] {
        return runtime.upload(points.size() * 3 * sizeof(float), [&](std::byte* memory) {
            auto* offsets = reinterpret_cast<float*>(memory);
            parallel_for(points.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
                for (std::size_t row = begin; row < end; ++row) {
                    const Vector3 point = points[row];
                    for (std::size_t axis = 0; axis < 3; ++axis) {
                        offsets[3 * row + axis] = static_cast<float>(point[axis] - origin[axis]);
                    }
                }
            });
        });
    });
    return make_array({context, DataType::float32, {points.size(), 3}, std::move(buffer)});
}

Array first_three_columns(const Array& rows) {
    if (rows.type() != DataType::float32 || rows.shape().size() != 2 || rows.shape()[1] < 3) {
        fail(ErrorCode::invalid_argument, "Points: the array must be float32 [N, 3] or wider, not {} {}",
             name_of(rows.type()), rows.shape());
    }
    if (rows.shape()[1] == 3) return rows;
    const std::size_t count = rows.shape()[0];
    Runtime& runtime = runtime_of(context_of(rows));
    return runtime.stage("upload", [&] {
        const Matrix xyz = dense_matrix(runtime.allocate(count * 3 * sizeof(float)), count, 3);
        copy(runtime, matrix_of(rows).column_range(0, 3), xyz);
        return make_array({context_of(rows), DataType::float32, {count, 3}, xyz.buffer});
    });
}

}  // namespace

Points::Points(const Context& context, const PointView& points)
    : Points(context, points, bulk_origin(points)) {}

Points::Points(const Context& context, const PointView& points, const Vector3& origin)
    : Points(narrow(context, points, origin), origin) {}

Points::Points(const Array& xyz, const Vector3& origin) : xyz_(first_three_columns(xyz)), origin_(origin) {
    if (!is_plausible(origin)) fail(ErrorCode::invalid_argument, "Points: {} cannot be an origin", origin);
    require_int32_rows(size(), "Points");
}

}  // namespace pointcl
