#pragma once

#include "sdf/results.hpp"

namespace pointcl::sdf {

/// One object's pass over a piece of the samples. See kernels/sdf/sweep.cl.
struct Sweep {
    Runtime& runtime;
    const Samples& samples;
    const Results& results;
    std::size_t first_layer;
    std::size_t layers;
    const SceneObject& object;
    std::size_t object_number;
    double band;
    double progress_before;  ///< The query's progress at the start of this sweep, and
    double progress_share;   ///< its share of that.

    /// For a kernel whose items take packets in tiles from their group's queue.
    void in_tiles(const Kernel& kernel, const std::vector<KernelArgument>& arguments) const;
    /// For a kernel with a sample for each item.
    void one_by_one(const Kernel& kernel, const std::vector<KernelArgument>& arguments) const;
};

}  // namespace pointcl::sdf
