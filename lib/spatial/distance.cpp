#include "spatial/distance.hpp"

#include <pointcl/density.hpp>
#include <pointcl/distance.hpp>

#include "core/fail.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

Array distances_of(const Search& search) {
    Buffer values = search.runtime().stage("distance", [&] { return mean_distances(search, 1); });
    return make_array({search.context, DataType::float32, {search.queries.size}, std::move(values)});
}

}  // namespace

Buffer mean_distances(const Search& search, int k) {
    Buffer values = search.runtime().allocate(search.queries.size * sizeof(float));
    if (search.queries.size == 0) return values;
    search.launch_all(
        search.nearest_kernel("spatial/density.cl", "density", k, SearchMethod::automatic, false),
        {k, DensityMeasure::spacing, values});
    return values;
}

void require_k_others(const Index& index, int k, std::string_view operation) {
    if (index.size() == 0 || index.valid_points() > static_cast<std::size_t>(k)) return;
    fail(ErrorCode::invalid_data, "{}: k = {} needs more than {} valid points, and the cloud has {}",
         operation, k, k, index.valid_points());
}

Array nearest_distances(const Index& reference, const PointView& queries) {
    return distances_of(Search(reference, queries, "nearest_distances"));
}

Array nearest_distances(const Index& reference, const Points& queries) {
    return distances_of(Search(reference, queries, "nearest_distances"));
}

}  // namespace pointcl
