#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <pointcl/cloud.hpp>
#include <pointcl/offload.hpp>

namespace pointcl::offload {

/// A frame's grid is 2^grid_bits voxels across, and a point's place has 2^voxel_bits steps in a voxel.
inline constexpr int grid_bits = 12;
inline constexpr int voxel_bits = 16;
inline constexpr int place_bits = grid_bits + voxel_bits;
inline constexpr std::int32_t grid_voxels = 1 << grid_bits;
/// Regions of interest and slices are made of blocks, which are four voxels wide.
inline constexpr int block_bits = voxel_bits + 2;

/// The corner moves by multiples of this many voxels, so a network's coarser levels stay where they are.
inline constexpr int corner_pitch = 256;

inline constexpr std::size_t max_frame_voxels = 1 << 18;
inline constexpr std::int64_t max_corner = std::int64_t{1} << 40;

/// A point, from the corner of its grid.
using Place = std::array<std::int32_t, 3>;

/// A part of the model's voxels, which start at 0 whatever the frame.
struct Grid {
    double voxel_size = 0;
    std::array<std::int64_t, 3> corner{};  ///< In voxels.

    [[nodiscard]] double step() const { return voxel_size / (1 << voxel_bits); }
    [[nodiscard]] Vector3 position(const Vector3& place) const;
    [[nodiscard]] Vector3 place(const Vector3& position) const;

    friend bool operator==(const Grid&, const Grid&) = default;
};

struct Frame {
    Grid grid;
    Vector3 middle{};  ///< The median of the points, or of the last frame that had any.
    std::vector<Place> places;
    std::size_t too_far = 0;  ///< Valid points that the grid does not reach.

    /// Takes the points, on a grid around their middle, and reuses its memory. Throws past max_frame_points.
    void assign(const PointView& points, double voxel_size);
};

void require_frame_size(const PointView& points);

}  // namespace pointcl::offload
