#pragma once

#include "pipelines/infer/plan.hpp"
#include "pipelines/infer/samples.hpp"
#include "survey/job/run.hpp"

namespace pointcl::survey {

class PassSink {
public:
    virtual ~PassSink() = default;

    /// Comes before the first pass.
    virtual void expect(std::size_t passes) = 0;
    /// The network's input [points, channels] from these distinct rows, which are repeated until it is full.
    virtual void add(std::span<const std::uint32_t> rows, std::span<const float> input) = 0;
};

/// Draws all passes from the bulk of the samples, which get normals if they need them. Returns the number of
/// blocks.
std::size_t draw_passes(Run& run, const InferPlan& plan, Samples& samples, PassSink& sink);

}  // namespace pointcl::survey
