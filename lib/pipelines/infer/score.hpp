#pragma once

#include <pointcl/infer_job.hpp>

#include "survey/job/run.hpp"

namespace pointcl::survey {

/// The field that is named, which must be there, or else one with a usual name, or null.
const Field* find_truth(const Run& run, const Cloud& cloud, const std::optional<std::string>& name);

/// Gives the report its score, and each of its classes an IoU.
void add_score(Run& run, const Field& truth, std::span<const std::int32_t> labels, InferReport& report);

}  // namespace pointcl::survey
