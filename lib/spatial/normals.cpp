#include <pointcl/normals.hpp>

#include <cmath>

#include <fmt/ranges.h>

#include <pointcl/knn.hpp>

#include "core/fail.hpp"
#include "runtime/array.hpp"
#include "spatial/distance.hpp"
#include "spatial/search.hpp"

namespace pointcl {
namespace {

Float4 offset_of(const Vector3& viewpoint, const Vector3& origin) {
    Float4 offset{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double difference = viewpoint[axis] - origin[axis];
        if (!(std::abs(difference) <= 1e18)) {
            fail(ErrorCode::invalid_argument,
                 "normals: the viewpoint must be finite and within 1e18 of the points, not {}", viewpoint);
        }
        offset[axis] = static_cast<float>(difference);
    }
    return offset;
}

}  // namespace

Normals normals(const Index& index, const NormalOptions& options) {
    if (options.k < 2 || options.k > max_k)
        fail(ErrorCode::invalid_argument, "normals: k must be from 2 to {}, not {}", max_k, options.k);
    const Float4 viewpoint = offset_of(options.viewpoint.value_or(index.origin()), index.origin());
    require_k_others(index, options.k, "normals");
    const Search search(index);
    Runtime& runtime = search.runtime();
    return runtime.stage("normals", [&] {
        const std::size_t count = index.size();
        runtime.require_memory(4 * count * sizeof(float), "normals");
        const Buffer directions = runtime.allocate(3 * count * sizeof(float));
        const Buffer curvatures = runtime.allocate(count * sizeof(float));
        if (count > 0) {
            search.launch_all(
                search.nearest_kernel("spatial/normals.cl", "normals", options.k, options.method, true),
                {options.k, options.viewpoint.has_value(), viewpoint, directions, curvatures});
        }
        return Normals(make_array({search.context, DataType::float32, {count, 3}, directions}),
                       make_array({search.context, DataType::float32, {count}, curvatures}));
    });
}

}  // namespace pointcl
