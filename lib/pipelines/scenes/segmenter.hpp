#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "pipelines/scenes/plan.hpp"
#include "survey/job/run.hpp"
#include "survey/tiling/store.hpp"

namespace pointcl::survey {

/// Gives `take` the points in a box, a few of one input at a time, until that returns false.
using PointSource = std::function<void(const Box&, const std::function<bool(const Records&)>& take)>;

/// A sparse segmenter on one device. It cuts what does not fit into tiles, which changes no result.
class Segmenter {
public:
    struct Scene {
        PointSource targets;  ///< The points that get results.
        PointSource all;      ///< Those, and their neighbours.
        /// Gets each target once, with the plan's columns.
        std::function<void(std::span<const Record>, const Columns&)> put;
    };

    /// So many tiles share the run's memory.
    Segmenter(Run& run, const Context& context, const Model& model, const NetworkOptions& options,
              const ScenePlan& plan, std::size_t tiles_at_once);

    /// Labels the targets in a cell, and returns how many tiles it took. Several threads may call it.
    std::size_t label(const Scene& scene, const Box& cell);

private:
    bool try_tile(const Scene& scene, const Box& box, bool is_least);
    bool load(const Scene& scene, const Box& box, std::size_t most_voxels, VoxelGrid& grid) const;
    std::optional<std::vector<float>> outputs_for(const SceneSites& sites);

    Run& run_;
    const Context& context_;
    Network network_;
    const ScenePlan& plan_;
    std::size_t host_bytes_;
    std::atomic<std::size_t> most_voxels_;  ///< It falls when the device proves too small.
    std::mutex device_;
};

}  // namespace pointcl::survey
