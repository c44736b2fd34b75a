#pragma once

#include "pipelines/infer/ballot.hpp"
#include "pipelines/infer/bulk.hpp"

namespace pointcl::survey {

/// Draws all passes from the bulk of the samples, and gives them to the ballot. Returns the number of blocks.
std::size_t draw_passes(Run& run, const InferPlan& plan, std::span<const Vector3> positions, const Bulk& bulk,
                        Ballot& ballot);

}  // namespace pointcl::survey
