// The job that trains a network, tests it and writes it.

#include <algorithm>
#include <array>
#include <numeric>

#include "core/fail.hpp"
#include "io/extension.hpp"
#include "pipelines/train/inputs.hpp"
#include "pipelines/train/loop.hpp"
#include "survey/job/hold.hpp"

namespace pointcl::survey {
namespace {

constexpr double device_share = 0.5;

void check_request(const Job& job, const TrainOptions& options) {
    const auto require = [](bool holds, std::string_view what) {
        if (!holds) fail(ErrorCode::invalid_argument, "train: {}", what);
    };
    require(!job.inputs.empty(), "no input is named");
    require(job.outputs.size() == 1 || (options.summary && job.outputs.empty()),
            "the job must have one output");
    require(job.out_dir.empty() && job.only.empty(), "the job must have no folder for outputs");
    for (const Path& path : job.outputs) {
        require(io::extension_of(path) == ".safetensors",
                fmt::format("the model's name must end in .safetensors, and '{}' does not", path.string()));
    }
    constexpr std::size_t most_epochs = 1'000'000;
    require(options.epochs != 0 && options.epochs <= most_epochs, "the epochs must be from 1 to 1,000,000");
    require(options.batch != 0, "a batch must hold a sample");
    const float rate = options.learning_rate.value_or(1), decay = options.weight_decay.value_or(0);
    require(rate > 0 && std::isfinite(rate), "the learning rate must be a number above 0");
    require(decay >= 0 && std::isfinite(decay), "the weight decay must be a number from 0 up");
    require(options.checkpoint_seconds >= 0, "the seconds between checkpoints must be a number from 0 up");
    require(options.test_share >= 0 && options.test_share < 1,
            fmt::format("the test's share must be from 0 to less than 1, not {}", options.test_share));
}

Course::Plan chosen_plan(const Course& course, const TrainOptions& options) {
    Course::Plan plan = course.plan();
    if (plan.samples == 0) fail(ErrorCode::invalid_data, "train: the inputs hold nothing to learn from");
    plan.design.batch_norm = options.batch_norm;
    plan.trainer.network = options.network;
    plan.trainer.weight_decay = options.weight_decay.value_or(plan.trainer.weight_decay);
    plan.epochs = options.epochs.value_or(plan.epochs);
    plan.batch = std::min(options.batch.value_or(plan.batch), plan.samples);
    plan.learning_rate = options.learning_rate.value_or(plan.learning_rate);
    return plan;
}

/// For one sample, on average.
std::vector<LayerSummary> mean_summary(const Context& context, const Course& course, const Course::Plan& plan,
                                       const Model& model) {
    const std::size_t count = std::min<std::size_t>(plan.samples, 64);
    const Network network(context, model, plan.trainer.network);
    std::vector<LayerSummary> layers;
    constexpr std::array counts{&LayerSummary::sites, &LayerSummary::operations,
                                &LayerSummary::useful_operations};
    for (std::size_t i = 0; i < count; ++i) {
        const TrainingBatch batch = course.prepare(model.info(), {i * plan.samples / count}, i)(context);
        std::vector<LayerSummary> sums = summarize(network, batch.sites, {.seed = i});
        for (std::size_t layer = 0; layer < layers.size(); ++layer) {
            for (const auto member : counts) sums[layer].*member += layers[layer].*member;
        }
        layers = std::move(sums);
    }
    for (LayerSummary& layer : layers) {
        for (const auto member : counts) layer.*member = (layer.*member + count / 2) / count;
    }
    return layers;
}

void add_scores(const Confusion& confusion, TrainReport& report) {
    std::uint64_t tested = 0, correct = 0, present = 0;
    double iou_sum = 0;
    for (std::size_t i = 0; i < confusion.size(); ++i) {
        TrainedClass& own = report.classes[i];
        own.tested = std::reduce(confusion[i].begin(), confusion[i].end());
        std::uint64_t either = own.tested - confusion[i][i];
        for (const std::vector<std::uint64_t>& row : confusion) either += row[i];
        if (either == 0) continue;
        own.iou = static_cast<double>(confusion[i][i]) / static_cast<double>(either);
        tested += own.tested;
        correct += confusion[i][i];
        iou_sum += *own.iou;
        ++present;
    }
    if (tested == 0) return;
    report.accuracy = static_cast<double>(correct) / static_cast<double>(tested);
    report.mean_iou = iou_sum / static_cast<double>(present);
}

/// A run that is cancelled keeps the steps that it has taken. `is_saving` hides the request from that work.
Model finish_or_save(Run& run, Loop& loop, const Course& course, std::atomic<bool>& is_saving,
                     TrainReport& report) {
    std::optional<Model> model;
    try {
        run.monitor.supervise([&] { model = loop.finish(course, report); });
    } catch (const Error& error) {
        if (error.code() != ErrorCode::cancelled) throw;
        is_saving = true;
        loop.save();
        fail(error.code(), "training: cancelled; the same command goes on from here");
    }
    return *model;
}

}  // namespace

TrainReport train(const Job& given_job, const TrainOptions& given_options) {
    check_request(given_job, given_options);
    Job job = given_job;
    TrainOptions options = given_options;
    if (options.summary) job.outputs.clear();
    const bool classifies = settle_task(job, options) == pointcl::Task::classification;
    std::atomic<bool> is_saving = false;
    if (job.progress) {
        job.progress = [&](std::string_view stage, double fraction) {
            return is_saving || given_job.progress(stage, fraction);
        };
    }
    const Operation operation{.references = options.test,
                              .device_share = device_share,
                              .tables = std::vector<std::size_t>(job.outputs.size()),
                              .description = "training"};
    TrainReport found;
    found.report = run_untiled(job, operation, [&](Run& run) {
        std::optional<Checkpoint> checkpoint;
        if (!options.summary) checkpoint.emplace(job.outputs.front());
        const std::unique_ptr<Course> course =
            classifies ? classifier_course(run, options) : segmenter_course(run, options);
        const Course::Plan plan = chosen_plan(*course, options);
        const Model first = make_model(plan.design);
        found = {.notation = plan.design.notation,
                 .model = first.info(),
                 .samples = plan.samples,
                 .epochs = plan.epochs,
                 .batch = plan.batch};
        for (const std::string& name : found.model.classes) found.classes.push_back({name});
        const Context& context = run.contexts().front();
        if (options.summary) {
            found.layers = mean_summary(context, *course, plan, first);
        } else {
            checkpoint->describe(plan, options.seed);
            Loop loop(run, options, plan, first, *checkpoint);
            const Model model = finish_or_save(run, loop, *course, is_saving, found);
            run.monitor.timed("write", [&] { model.save(job.outputs.front()); });
            run.report.outputs = job.outputs;
            add_scores(course->test(context, model), found);
            checkpoint->remove();
        }
        course->add_to(found);
    });
    return found;
}

}  // namespace pointcl::survey
