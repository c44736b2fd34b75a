#include <pointcl/morton.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/fail.hpp"
#include "primitives/sort.hpp"
#include "runtime/array.hpp"
#include "spatial/bounds.hpp"

namespace pointcl {
namespace {

/// The grid's corner as an offset from the points' origin, and its cells per unit of length.
Float4 choose_grid(const Points& points, const Bounds& bounds, const MortonOptions& options) {
    Bounds covered = bounds;
    for (std::size_t axis = 0; axis < 3 && options.corner; ++axis) {
        covered.low[axis] = static_cast<float>((*options.corner)[axis] - points.origin()[axis]);
        if (!std::isfinite(covered.low[axis])) {
            fail(ErrorCode::invalid_argument, "morton_codes: the corner must be finite, not {}",
                 (*options.corner)[axis]);
        }
    }
    const double cell_size = options.cell_size.value_or(std::ldexp(covered.side(), -(options.bits / 3)));
    return {covered.low[0], covered.low[1], covered.low[2],
            static_cast<float>(std::min<double>(1 / cell_size, FLT_MAX))};
}

}  // namespace

Array morton_codes(const Points& points, const MortonOptions& options) {
    if (options.bits != 32 && options.bits != 64) {
        fail(ErrorCode::invalid_argument, "morton_codes: bits must be 32 or 64, not {}", options.bits);
    }
    if (options.cell_size && !(*options.cell_size > 0)) {
        fail(ErrorCode::invalid_argument, "morton_codes: the cell size must be positive, not {}",
             *options.cell_size);
    }
    const DataType type = options.bits == 32 ? DataType::uint32 : DataType::uint64;
    const Context& context = context_of(points.xyz());
    Runtime& runtime = runtime_of(context);
    return runtime.stage("morton", [&] {
        const std::size_t count = points.size();
        const Buffer rows = device_buffer(points.xyz());
        const Bounds bounds =
            find_bounds(runtime, rows, {}, {{0, static_cast<std::uint32_t>(count)}}).front();
        const Buffer codes = runtime.allocate(count * size_of(type));
        runtime.launch(runtime.kernel({"spatial/morton.cl", key_define(type)}, "morton_codes"),
                       divide_up(count, runtime.tuning().lanes),
                       {rows, count, choose_grid(points, bounds, options), codes});
        return make_array({context, type, {count}, codes});
    });
}

}  // namespace pointcl
