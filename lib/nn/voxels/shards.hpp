#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <pointcl/point_view.hpp>

#include "nn/lattice/grid.hpp"

namespace pointcl::nn {

/// A triangle that is small enough for one work-item, and for floats. As in shards.cl.
struct Shard {
    std::array<std::array<float, 3>, 3> corners;  ///< From the centre of the first voxel.
    std::array<float, 3> normal;
    std::array<std::int32_t, 3> first;
    std::array<std::uint8_t, 3> extent;  ///< Of the voxels to test.
    std::uint32_t cloud;
};

/// Three positions in a lattice. Two or all may be equal, which makes a line or a dot.
using Corners = std::array<Vector3, 3>;

/// Cuts triangles of any size down to a grid, and into shards.
class ShardCutter {
public:
    explicit ShardCutter(const SiteGrid& grid);

    /// Whether the grid is bounded, or else has coordinates for that position.
    [[nodiscard]] bool allows(const Vector3& position) const;
    /// Roughly the voxels that a triangle touches, at a cost that does not depend on them.
    [[nodiscard]] double estimate(const Corners& corners) const;
    void reserve(std::size_t shards) { shards_.reserve(shards); }
    void cut(const Corners& corners, std::size_t cloud);

    [[nodiscard]] const std::vector<Shard>& shards() const { return shards_; }
    [[nodiscard]] const SiteBox& box() const { return box_; }  ///< Around the voxels of all shards.

private:
    using Polygon = std::vector<Vector3>;
    [[nodiscard]] bool holds(const Vector3& position) const;
    [[nodiscard]] Polygon clipped(const Corners& corners) const;
    void split(const Polygon& polygon, const Vector3& normal, std::size_t cloud);
    void add(const Corners& corners, const Vector3& normal, std::size_t cloud);

    bool is_bounded_;
    SiteBox limits_;
    std::vector<Shard> shards_;
    SiteBox box_;
};

}  // namespace pointcl::nn
