#include "pipelines/train/loop.hpp"

#include "core/fail.hpp"

namespace pointcl::survey {
namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

Loop::Loop(Run& run, const TrainOptions& options, const Course::Plan& plan, const Model& first,
           const Checkpoint& checkpoint)
    : run_(run),
      options_(options),
      checkpoint_(checkpoint),
      first_(first),
      schedule_(plan.samples, plan.epochs, plan.batch, plan.learning_rate, options.seed) {
    const Context& context = run.contexts().front();
    if (run.job.redo || !checkpoint.exists()) {
        trainer_.emplace(context, first, plan.trainer);
    } else {
        std::tie(trainer_, standing_) = checkpoint.load(context, plan.trainer);
        saved_steps_ = standing_.steps;
    }
}

void Loop::save() {
    if (standing_.steps == saved_steps_) return;
    run_.monitor.timed("checkpoint", [&] { checkpoint_.save(*trainer_, standing_); });
    saved_steps_ = standing_.steps;
    saved_at_ = Clock::now();
}

void Loop::take_step(const PreparedBatch& prepared) {
    const std::size_t step = standing_.steps;
    StepResult result;
    try {
        const TrainingBatch batch = prepared(run_.contexts().front());
        result = trainer_->step(batch.sites, batch.features, batch.labels,
                                {schedule_.learning_rate(step), schedule_.seed(step)});
    } catch (const Error& error) {
        if (error.code() == ErrorCode::cancelled) throw;
        const bool lacks_memory = error.code() == ErrorCode::out_of_memory;
        fail(error.code(), "step {} of {}: {}{}", step + 1, schedule_.steps(), error.what(),
             lacks_memory ? "; give a smaller --batch, or a higher --memory-limit" : "");
    }
    ++standing_.steps;
    standing_.loss += result.loss * static_cast<double>(result.labelled);
    standing_.labelled += result.labelled;
    standing_.correct += result.correct;
}

void Loop::close_epoch() {
    const Standing sums = std::exchange(standing_, {standing_.steps});
    const auto labelled = static_cast<double>(std::max<std::uint64_t>(sums.labelled, 1));
    const Epoch epoch{.number = sums.steps / schedule_.steps_per_epoch(),
                      .epochs = schedule_.steps() / schedule_.steps_per_epoch(),
                      .loss = sums.loss / labelled,
                      .accuracy = static_cast<double>(sums.correct) / labelled,
                      .seconds = seconds_since(std::exchange(epoch_start_, Clock::now()))};
    if (options_.on_epoch) options_.on_epoch(epoch);
}

Model Loop::finish(const Course& course, TrainReport& report) {
    const std::size_t steps = report.steps = schedule_.steps();
    report.resumed_steps = standing_.steps;
    run_.monitor.expect(steps, "training");
    run_.monitor.advance(standing_.steps);

    std::size_t next_size = 0;
    const auto prepare = [&](std::size_t step) {
        if (step >= steps) return std::future<PreparedBatch>();
        std::vector<std::size_t> samples = schedule_.samples(step);
        next_size = samples.size();
        return std::async(std::launch::async, [&, samples = std::move(samples), seed = schedule_.seed(step)] {
            return course.prepare(first_.info(), samples, seed);
        });
    };
    std::size_t timed_samples = 0;
    std::optional<Clock::time_point> first_step_end;
    saved_at_ = epoch_start_ = Clock::now();
    for (std::future<PreparedBatch> next = prepare(standing_.steps); next.valid();) {
        const PreparedBatch batch = run_.monitor.timed("prepare", [&] { return next.get(); });
        if (first_step_end) timed_samples += next_size;
        next = prepare(standing_.steps + 1);
        take_step(batch);
        if (!first_step_end) first_step_end = Clock::now();
        if (standing_.steps % schedule_.steps_per_epoch() == 0) close_epoch();
        if (seconds_since(saved_at_) >= options_.checkpoint_seconds) save();
        run_.monitor.advance(1);
    }
    if (timed_samples > 0)
        report.samples_per_second = static_cast<double>(timed_samples) / seconds_since(*first_step_end);
    save();
    run_.monitor.expect(0);
    return trainer_->model();
}

}  // namespace pointcl::survey
