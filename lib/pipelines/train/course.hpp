#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <pointcl/train_job.hpp>

#include "survey/job/run.hpp"

namespace pointcl::survey {

struct TrainingBatch {
    Sites sites;
    Array features;
    Array labels;
};

/// The part of making a batch that needs the device.
using PreparedBatch = std::function<TrainingBatch(const Context&)>;

/// Held-out samples or points, by [true class][predicted class].
using Confusion = std::vector<std::vector<std::uint64_t>>;

/// What the training loop needs of a task and its data.
class Course {
public:
    struct Plan {
        SparseDesign design;
        TrainerOptions trainer;
        std::size_t samples = 0;  ///< In an epoch.
        /// Unless the caller gives others.
        std::size_t epochs = 0;
        std::size_t batch = 0;
        float learning_rate = 0;
        /// Changes with the data and with the options that shape it: only a like run resumes a checkpoint.
        std::string fingerprint;
    };

    virtual ~Course() = default;

    [[nodiscard]] virtual Plan plan() const = 0;

    /// These samples, augmented. The same arguments give the same batch. `model` is the one being trained,
    /// whose grid has its size. It runs on another thread during the step before, and uses no context.
    [[nodiscard]] virtual PreparedBatch prepare(const ModelInfo& model,
                                                const std::vector<std::size_t>& samples,
                                                std::uint64_t seed) const = 0;

    /// Empty if nothing is held out.
    virtual Confusion test(const Context& context, const Model& model) = 0;

    /// Adds what only this task knows, after the test.
    virtual void add_to(TrainReport&) const {}
};

/// These read the run's inputs: the job's, and then those of `options.test`.
std::unique_ptr<Course> classifier_course(Run& run, const TrainOptions& options);
std::unique_ptr<Course> segmenter_course(Run& run, const TrainOptions& options);

}  // namespace pointcl::survey
