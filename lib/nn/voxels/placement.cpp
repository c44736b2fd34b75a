#include "nn/voxels/placement.hpp"

#include <cmath>
#include <numbers>

#include <fmt/ranges.h>

#include "core/vectors.hpp"
#include "nn/sparse/rules.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace nn {
namespace {

using namespace vectors;

/// A lattice's axes in space, each of length 1. The first two lie in the plane z = 0.
std::array<Vector3, 3> axes_of(Lattice lattice) {
    if (lattice == Lattice::cubic) return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    using std::numbers::sqrt2, std::numbers::sqrt3;
    return {{{1, 0, 0}, {0.5, sqrt3 / 2, 0}, {0.5, sqrt3 / 6, sqrt2 / sqrt3}}};
}

SiteGrid checked_in_space(const SiteGrid& grid, double voxel_size) {
    SiteGrid checked = checked_grid(grid);
    if (grid.dimensions > 3)
        fail(ErrorCode::invalid_argument, "a grid in space has 2 or 3 dimensions, not 4");
    // Within these, no point's position overflows a float.
    if (!(voxel_size >= 1e-18 && voxel_size <= 1e18))
        fail(ErrorCode::invalid_argument, "the voxel size must be from 1e-18 to 1e18, not {}", voxel_size);
    return checked;
}

}  // namespace

LatticeMap::LatticeMap(const Placement& placement)
    : grid(on_behalf_of("voxelize", [&] { return checked_in_space(placement.grid, placement.voxel_size); })),
      origin(placement.origin) {
    if (!std::ranges::all_of(origin, [](double coordinate) { return std::abs(coordinate) < 1e30; }))
        fail(ErrorCode::invalid_argument, "voxelize: {} cannot be an origin", origin);
    const std::array<Vector3, 3> axes = axes_of(grid.lattice);
    const Vector3 last = grid.dimensions == 3 ? axes[2] : Vector3{0, 0, 1};
    const std::array<Vector3, 3> normals{cross(axes[1], last), cross(last, axes[0]), cross(axes[0], axes[1])};
    const double scale = 1 / (dot(axes[0], normals[0]) * placement.voxel_size);
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis)
        slopes[3 - grid.dimensions + axis] = scale * normals[axis];
}

Vector3 LatticeMap::operator()(const Vector3& point) const {
    const Vector3 offset = point - origin;
    return {grid.dimensions == 3 ? dot(slopes[0], offset) : 0.5, dot(slopes[1], offset),
            dot(slopes[2], offset)};
}

void refuse_out_of_range(std::string_view what) {
    fail(ErrorCode::unsupported,
         "voxelize: the coordinates of {} are out of range: it lies 2^30 voxels or more from the grid's "
         "origin. Use "
         "larger voxels, a nearer origin, or a grid with a size, which drops what is outside",
         what);
}

Array ones_for(const Sites& sites) {
    Runtime& runtime = runtime_of(context_of(sites));
    const Buffer ones = filled_buffer(runtime, sites.size(), std::bit_cast<std::uint32_t>(1.0F));
    return make_array({context_of(sites), DataType::float32, {sites.size(), 1}, ones});
}

}  // namespace nn

Placement centred(const SiteGrid& grid, double voxel_size) {
    using namespace vectors;
    Placement placement{nn::on_behalf_of("centred", [&] { return nn::checked_in_space(grid, voxel_size); }),
                        voxel_size};
    if (grid.size.empty()) fail(ErrorCode::invalid_argument, "centred: the grid needs a size");
    const double corners = grid.lattice == Lattice::cubic ? 2 : static_cast<double>(grid.dimensions + 1);
    for (std::size_t axis = 0; axis < grid.dimensions; ++axis) {
        const double middle = (placement.grid.size[axis] - 1) / corners + 0.5;
        placement.origin = placement.origin - middle * voxel_size * nn::axes_of(grid.lattice)[axis];
    }
    return placement;
}

}  // namespace pointcl
