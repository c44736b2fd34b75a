#pragma once

#include <span>

#include "pipelines/infer/plan.hpp"
#include "pipelines/scenes/features.hpp"
#include "pipelines/scenes/terrain.hpp"

namespace pointcl::survey {

/// Of a height in voxels: fine near the ground, and level above the tallest trees.
float height_feature(double height);

/// What a network gets of some voxels, in the order of their coordinates.
struct SceneSites {
    std::vector<std::int32_t> coordinates;  ///< [sites, 3]
    std::vector<float> features;            ///< [sites, channels]
    std::vector<std::uint32_t> voxels;      ///< Each site's number in its VoxelGrid.
};

/// The voxels of a part of a scene, on the grid that all parts share. It keeps sums and no points, and the
/// order in which they come changes no bit of a feature. Positions are in voxels.
class VoxelGrid {
public:
    /// The most voxels that one grid may span along an axis.
    static constexpr double most_across = 8192;

    explicit VoxelGrid(const Features& features);

    /// Returns the number of its voxel. The lowest `id` marks a voxel's first point.
    std::uint32_t add(const Vector3& position, std::uint64_t id, std::span<const float> attributes);
    /// A point of the surroundings, which counts for the feature `heights` alone. It is at least that far
    /// from the voxels along x or y.
    void add_around(const Vector3& position, double distance = 0) { terrain_.add(position, distance); }

    [[nodiscard]] std::size_t size() const { return cells_.size(); }
    [[nodiscard]] const CellNumbers& cells() const { return cells_; }
    /// The mean of a voxel's points, from its least corner.
    [[nodiscard]] Vector3 mean_offset(std::size_t voxel) const;
    /// What it takes at most, with its sites.
    [[nodiscard]] std::size_t bytes() const;

    struct Frame {
        Axes axes;                ///< Those that become the sites' coordinates.
        std::int64_t period = 1;  ///< The sites are moved to near 0 by a multiple of this.
        /// For `tree_position`.
        double voxel_size = 1;
        Vector3 tree_base{};
    };

    /// No point may follow.
    SceneSites sites(const Frame& frame);

private:
    struct First {
        std::uint64_t id;
        Vector3 position;
    };

    void append_features(std::uint32_t voxel, const Frame& frame, std::vector<float>& features);

    const Features& features_;
    bool has_heights_;
    bool keeps_first_;
    std::size_t width_;  ///< Of a voxel's sums: its count, offsets and attributes.
    CellNumbers cells_;
    std::vector<double> sums_;
    std::vector<First> firsts_;
    Terrain terrain_;
};

}  // namespace pointcl::survey
