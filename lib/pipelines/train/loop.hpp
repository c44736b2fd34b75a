#pragma once

#include "pipelines/train/checkpoint.hpp"
#include "pipelines/train/schedule.hpp"

namespace pointcl::survey {

/// The steps of a training, from its start or from its checkpoint.
class Loop {
public:
    /// `first` is the model with its first weights.
    Loop(Run& run, const TrainOptions& options, const Course::Plan& plan, const Model& first,
         const Checkpoint& checkpoint);

    /// Takes the steps that are left, and leaves a checkpoint of the last.
    Model finish(const Course& course, TrainReport& report);

    /// Writes a checkpoint, unless the last one is of this step.
    void save();

private:
    using Clock = std::chrono::steady_clock;

    void take_step(const PreparedBatch& prepared);
    void close_epoch();

    Run& run_;
    const TrainOptions& options_;
    const Checkpoint& checkpoint_;
    Model first_;
    Schedule schedule_;
    std::optional<Trainer> trainer_;
    Standing standing_;
    std::size_t saved_steps_ = 0;
    Clock::time_point saved_at_;
    Clock::time_point epoch_start_;
};

}  // namespace pointcl::survey
