#pragma once

#include <pointcl/train_job.hpp>

namespace pointcl::survey {

/// The task that the inputs and the options ask for. A segmenter's folders become the files in them.
pointcl::Task settle_task(Job& job, TrainOptions& options);

}  // namespace pointcl::survey
