#pragma once

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "reference/clouds.hpp"
#include "reference/judge.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"

namespace pointcl::test {

using Floats = std::vector<float>;
using Indices = std::vector<std::int32_t>;
using Counts = std::vector<std::int64_t>;

inline Index index_of(const reference::Cloud& points, const Context& context = shared_context()) {
    return {context, PointView(points)};
}

inline reference::Cloud on_x_axis(std::initializer_list<double> xs) {
    reference::Cloud points;
    for (const double x : xs) points.push_back({x, 0, 0});
    return points;
}

inline std::string fault_in(const Neighbors& found, const reference::Judge& judge,
                            const KnnOptions& options) {
    return judge.knn(options.k, found.indices().download<std::int32_t>(), found.distances().download<float>(),
                     options.radius);
}

inline std::string fault_in(const NeighborLists& found, const reference::Judge& judge, double radius) {
    return judge.lists(radius, found.offsets().download<std::int64_t>(),
                       found.indices().download<std::int32_t>(), found.distances().download<float>());
}

/// Searches the cloud for its own points, and judges about `samples` of them.
inline std::string knn_fault(const reference::Cloud& points, const KnnOptions& options,
                             const Context& context = shared_context(), std::size_t samples = 5000) {
    const Index index = index_of(points, context);
    return fault_in(knn(index, options), {points, index.origin(), nullptr, points.size() / samples + 1},
                    options);
}

}  // namespace pointcl::test
