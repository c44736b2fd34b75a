#pragma once

#include "survey/job/run.hpp"

/// Inputs that are held in memory whole.
namespace pointcl::survey {

/// The bytes that each point of a cloud with these fields will take, the work on it included.
using PointCost = std::function<std::size_t(const Cloud&)>;

/// Reads an input and describes it. Returns nothing, as soon as that shows, if it costs more than `room`.
std::optional<Cloud> try_to_hold(Run& run, Input& input, bool with_fields, const PointCost& cost,
                                 std::size_t room);

/// All the run's inputs, for an operation that cannot work in tiles. If they cost too much, the error
/// names the limit that would do.
std::vector<Cloud> hold_inputs(Run& run, bool with_fields, const PointCost& cost);

/// Runs such an operation: `work` holds the inputs, computes and writes.
Report run_untiled(const Job& job, Operation operation, const std::function<void(Run&)>& work);

}  // namespace pointcl::survey
