#include "spatial/density.hpp"

#include <cmath>
#include <numbers>

#include "core/fail.hpp"
#include "runtime/array.hpp"
#include "spatial/duplicates.hpp"
#include "spatial/radius.hpp"
#include "spatial/search.hpp"

namespace pointcl {
namespace {

void validate(const DensityOptions& options) {
    if (!options.radius) return require_valid_k(options.k, "density");
    if (!(*options.radius > 0) || std::isinf(*options.radius)) {
        fail(ErrorCode::invalid_argument, "density: the radius must be positive and finite, not {}",
             *options.radius);
    }
    if (measure_of(options) != DensityMeasure::surface && measure_of(options) != DensityMeasure::volume) {
        fail(ErrorCode::invalid_argument,
             "density: a radius goes with the measures surface and volume alone");
    }
    if (options.method == SearchMethod::brute) {
        fail(ErrorCode::invalid_argument, "density: the method brute goes with k, not with a radius");
    }
}

Buffer measure(const Search& search, const DensityOptions& options) {
    if (options.radius) {
        const double radius = *options.radius;
        const double disc = std::numbers::pi * radius * radius;
        const double size = measure_of(options) == DensityMeasure::surface ? disc : 4 * disc * radius / 3;
        return weighted_ball_counts(search, static_cast<float>(radius), static_cast<float>(1 / size));
    }
    if (search.queries.valid <= static_cast<std::size_t>(options.k)) {
        fail(ErrorCode::invalid_data, "density: k = {} needs more than {} {} points, and the cloud has {}",
             options.k, options.k, options.distinct ? "distinct valid" : "valid", search.queries.valid);
    }
    Buffer values = search.runtime().allocate(search.queries.size * sizeof(float));
    search.launch_all(
        search.nearest_kernel("spatial/density.cl", "density", options.k, options.method, false),
        {options.k, measure_of(options), values});
    return values;
}

}  // namespace

Array density(const Index& index, const DensityOptions& options) {
    validate(options);
    const IndexParts& parts = parts_of(index);
    Runtime& runtime = runtime_of(parts.context);
    Buffer values = runtime.stage("density", [&] {
        if (index.size() == 0) return Buffer();
        if (!options.distinct) return measure(Search(index), options);
        const DistinctPoints distinct(runtime, parts.tree.leaves);
        Search search(parts.context, distinct.tree());
        search.reach = parts.reach;
        const Buffer kept = measure(search, options);
        if (parts.reach && !options.radius) *parts.reach = distinct.spread(*parts.reach);
        return distinct.spread(kept);
    });
    return make_array({parts.context, DataType::float32, {index.size()}, std::move(values)});
}

}  // namespace pointcl
