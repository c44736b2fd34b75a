#pragma once

#include <pointcl/infer_job.hpp>

#include "survey/job/run.hpp"

/// What the inference jobs share.
namespace pointcl::survey {

/// The confidence and the prediction.
Columns label_columns();
/// Refuses a job that gives the last of these columns the name of another.
void require_own_name(const Job& job, const Columns& columns);

/// The options that name the category, which a part segmenter needs and no other model takes.
InferOptions with_category(const ModelInfo& model, const std::string& category);

/// Runs `work` as a job of one input, with a share of the memory limit set aside for the network.
Report run_inference(const Job& job, Operation operation, const std::function<void(Run&)>& work);

/// Fails for a fault of the input, which the message then names.
[[noreturn]] void refuse_input(const Run& run, const std::string& reason);
[[noreturn]] void refuse_input(const Input& input, const std::string& reason);
void warn_of_input(Run& run, const std::string& message);

}  // namespace pointcl::survey
