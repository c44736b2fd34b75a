#include "sdf/sweep.hpp"

#include <algorithm>

#include "core/vectors.hpp"
#include "runtime/paced_launches.hpp"
#include "sdf/layout.hpp"
#include "sdf/surface.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

struct Tiling {
    std::array<std::size_t, 3> packet_bits{};
    std::size_t run = 1;
    std::size_t item_tiles = 1;  ///< On average.
};

/// Packets as near to cubes as the samples allow.
std::array<std::size_t, 3> packet_bits(const Samples& samples, std::size_t lanes) {
    std::array<std::size_t, 3> bits{};
    for (; lanes > 1; lanes /= 2) {
        std::size_t shortest = 2;
        double least = INFINITY;
        for (const std::size_t axis : {2, 1, 0}) {
            const double side = std::ldexp(length(samples.steps[axis]), static_cast<int>(bits[axis]));
            if (samples.size[axis] > 1U << bits[axis] && side < least) least = side, shortest = axis;
        }
        ++bits[shortest];
    }
    return bits;
}

std::vector<KernelArgument> sweep_arguments(const Sweep& sweep, const Tiling& tiling) {
    const Samples& samples = sweep.samples;
    const JoinedMesh& mesh = parts_of(sweep.object.surface).mesh;
    const Pose& pose = sweep.object.pose;
    // A grid's indices count from the sample nearest the mesh, so its far bounds cost no precision there.
    Vector3 offset = samples.corner - pose.apply(mesh.centre), anchor{};
    for (std::size_t i = 0; i < 3 && !samples.points; ++i) {
        const Vector3& step = samples.steps[i];
        if (dot(step, step) == 0) continue;
        anchor[i] = std::clamp(std::round(-dot(offset, step) / dot(step, step)), 0.0,
                               static_cast<double>(samples.size[i] - 1));
        offset = offset + anchor[i] * step;
    }
    anchor[0] -= static_cast<double>(sweep.first_layer);
    const auto to_frame = [&](std::size_t axis) {
        const Vector3 row = 1 / mesh.unit_length * pose.inverse().rotation[axis];
        const auto& [x, y, z] = samples.steps;
        return narrowed({dot(row, x), dot(row, y), dot(row, z)}, dot(row, offset));
    };
    const Leaves points = samples.points.value_or(Leaves{});
    const auto [x_bits, y_bits, z_bits] = tiling.packet_bits;
    return {points.coordinates,
            points.rows,
            points.valid,
            sweep.layers,
            samples.size[1],
            samples.size[2],
            x_bits | y_bits << 8 | z_bits << 16,
            tiling.run,
            narrowed(anchor, 0),
            to_frame(0),
            to_frame(1),
            to_frame(2),
            static_cast<float>(mesh.unit_length),
            static_cast<float>(sweep.band),
            sweep.object_number,
            sweep.results.buffer(Results::distances),
            sweep.results.buffer(Results::triangles),
            sweep.results.buffer(Results::objects)};
}

void launch(const Sweep& sweep, const Kernel& kernel, const Tiling& tiling,
            const std::vector<KernelArgument>& own, std::size_t first_groups) {
    const auto [x_bits, y_bits, z_bits] = tiling.packet_bits;
    const std::size_t tiles = divide_up(sweep.layers, 1 << x_bits) *
                              divide_up(sweep.samples.size[1], 1 << y_bits) *
                              divide_up(sweep.samples.size[2], tiling.run << z_bits);
    const std::vector<KernelArgument> common = sweep_arguments(sweep, tiling);
    const std::size_t group_tiles = kernel.group * tiling.item_tiles;
    const std::size_t step = first_groups * sweep.runtime.device().compute_units() * group_tiles;
    // Samples amid a round body cost far more than others, hence a cap as well as the clock.
    const Pace pace{step, 32 * step, sweep.progress_before, sweep.progress_share};
    paced_launches(sweep.runtime, tiles, pace, [&](std::size_t begin, std::size_t end) {
        std::vector<KernelArgument> all = common;
        all.insert(all.end(), {begin, end, group_tiles});
        all.insert(all.end(), own.begin(), own.end());
        sweep.runtime.launch(kernel, divide_up(end - begin, group_tiles) * kernel.group, all);
    });
}

}  // namespace

void Sweep::in_tiles(const Kernel& kernel, const std::vector<KernelArgument>& arguments) const {
    const std::size_t lanes = runtime.tuning().lanes;
    constexpr std::size_t groups_per_unit = 8;
    // Long tiles start cold less often, but must leave work for the whole device.
    const std::size_t item_packets =
        samples.count() / (lanes * kernel.group * groups_per_unit * runtime.device().compute_units());
    const bool is_short = runtime.quirks().cuts_long_loops;
    const std::size_t longest_run = is_short ? 2 : 16 * lanes;
    const std::size_t run = std::clamp<std::size_t>(item_packets, 1, longest_run);
    const std::size_t item_tiles = std::clamp<std::size_t>(item_packets / run, 1, is_short ? 1 : 4);
    launch(*this, kernel, {packet_bits(samples, lanes), run, item_tiles}, arguments, 2 * groups_per_unit);
}

void Sweep::one_by_one(const Kernel& kernel, const std::vector<KernelArgument>& arguments) const {
    launch(*this, kernel, {}, arguments, 256);
}

}  // namespace pointcl::sdf
