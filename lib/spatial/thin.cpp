#include <pointcl/thin.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "primitives/scan.hpp"
#include "runtime/array.hpp"
#include "runtime/paced_launches.hpp"

namespace pointcl {
namespace {

/// A point's claim to its voxel, in integers that a kernel can compare exactly. As in thin.cl.
struct Claim {
    std::array<std::uint64_t, 2> voxel{};  ///< Three numbers of 42 bits.
    std::uint64_t rank = UINT64_MAX;       ///< The bits of the squared distance to the centre, if valid.
};

constexpr std::size_t slots_per_point = 2;

Claim claim_of(const Vector3& point, double size) {
    if (!std::ranges::all_of(point, [](double coordinate) { return std::abs(coordinate) <= 1e18; }))
        return {};
    constexpr std::int64_t reach = std::int64_t{1} << 41;
    std::array<std::uint64_t, 3> numbers{};
    double squared = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const double quotient = point[axis] / size;
        if (std::abs(quotient) >= reach) {
            fail(ErrorCode::invalid_argument,
                 "voxel_thin: a voxel size of {} is too small for the coordinate {}, which must lie within "
                 "2^41 voxels of zero",
                 size, point[axis]);
        }
        auto number = static_cast<std::int64_t>(quotient);  // std::floor is a call on plain x86-64
        number -= static_cast<double>(number) > quotient;
        numbers[axis] = number + reach;
        const double offset = point[axis] - (static_cast<double>(number) + 0.5) * size;
        squared += offset * offset;
    }
    return {{numbers[0] | numbers[2] << 42, numbers[1] | numbers[2] >> 22 << 42},
            std::bit_cast<std::uint64_t>(squared)};
}

Buffer upload_claims(Runtime& runtime, const PointView& points, double size) {
    return runtime.upload(points.size() * sizeof(Claim), [&](std::byte* memory) {
        auto* claims = reinterpret_cast<Claim*>(memory);
        parallel_for(points.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
            for (std::size_t row = begin; row < end; ++row) claims[row] = claim_of(points[row], size);
        });
    });
}

Kernel thin_kernel(Runtime& runtime, std::string_view name) {
    return runtime.kernel({"spatial/thin.cl"}, name);
}

Buffer filled(Runtime& runtime, std::size_t count, std::uint32_t value) {
    Buffer values = runtime.allocate(count * sizeof(value));
    runtime.launch(thin_kernel(runtime, "fill"), count, {values, count, value});
    return values;
}

/// A hash table that holds the best row of each voxel.
Buffer best_rows(Runtime& runtime, const PointView& points, double size) {
    const Buffer claims = runtime.stage("upload", [&] { return upload_claims(runtime, points, size); });
    const std::size_t slots = slots_per_point * points.size();
    Buffer table = filled(runtime, slots, UINT32_MAX);
    const Kernel kernel = thin_kernel(runtime, "claim_voxels");
    const std::size_t step = 64 * kernel.group * runtime.device().compute_units();
    paced_launches(runtime, points.size(), {step, 64 * step}, [&](std::size_t begin, std::size_t end) {
        runtime.launch(kernel, end - begin, {claims, begin, end, slots, table});
    });
    return table;
}

}  // namespace

Array voxel_thin(const Context& context, const PointView& points, double voxel_size) {
    if (!(voxel_size > 0) || std::isinf(voxel_size)) {
        fail(ErrorCode::invalid_argument, "voxel_thin: the voxel size must be positive and finite, not {}",
             voxel_size);
    }
    const std::size_t count = points.size(), slots = slots_per_point * count;
    require_int32_rows(count, "voxel_thin");
    if (count == 0) return make_array({context, DataType::int32, {0}});
    Runtime& runtime = runtime_of(context);
    return runtime.stage("thin", [&] {
        runtime.require_memory(count * sizeof(Claim) + slots * sizeof(std::uint32_t),
                               fmt::format("thinning {} points", count));
        const Buffer table = best_rows(runtime, points, voxel_size);
        const Buffer places = filled(runtime, count + 1, 0);
        runtime.launch(thin_kernel(runtime, "mark_holders"), slots, {table, slots, places});
        exclusive_scan(runtime, places, count + 1);
        const std::size_t kept = runtime.download<std::uint32_t>(places, 1, count).front();
        const Buffer rows = runtime.allocate(kept * sizeof(std::int32_t));
        runtime.launch(thin_kernel(runtime, "list_marked"), count, {places, count, rows});
        return make_array({context, DataType::int32, {kept}, rows});
    });
}

}  // namespace pointcl
