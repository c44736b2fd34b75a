#pragma once

#include <pointcl/infer_job.hpp>

namespace pointcl::survey {

/// `infer` with a sparse segmenter: a survey, in tiles.
InferReport segment_survey(const Job& job, const Model& model, const InferJobOptions& options);

}  // namespace pointcl::survey
