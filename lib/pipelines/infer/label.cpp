// The job that labels every point of a scan or a shape.

#include <algorithm>

#include <fmt/format.h>

#include "core/fail.hpp"
#include "pipelines/infer/ballot.hpp"
#include "pipelines/infer/common.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/infer/subject.hpp"
#include "pipelines/scenes/scene_job.hpp"
#include "pipelines/shapes/classify.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey {
namespace {

Operation labelling() {
    return {.columns = label_columns(), .last_stands_alone = true};
}

/// Labels for the samples that the network saw, or one for a classifier's shape.
Labels vote(Run& run, const InferPlan& plan, const Network& network, Samples& samples, InferReport& report) {
    Ballot ballot(run, plan, network, samples.positions.size());
    report.blocks = draw_passes(run, plan, samples, ballot);
    report.passes = ballot.passes();
    Labels labels = ballot.close();
    for (std::size_t i = 0; plan.classifies && i < plan.classes; ++i)
        report.classes[i].probability = ballot.probability(0, i);
    return labels;
}

Labels for_whole_shape(const Cloud& cloud, std::int32_t label, float confidence) {
    Labels labels(cloud.size());
    for (std::size_t row = 0; row < labels.classes.size(); ++row) {
        if (!std::ranges::all_of(cloud.points()[row], [](double value) { return std::isfinite(value); }))
            continue;
        labels.classes[row] = label;
        labels.confidences[row] = confidence;
    }
    return labels;
}

/// Whatever has no label of its own takes that of the nearest sample that has one.
Labels filled_from_nearest(Run& run, const Subject& subject, const Labels& voted, InferReport& report) {
    Labels labels = subject.is_mesh() ? Labels(subject.cloud.size()) : voted;
    Rows seen, missing;
    for (std::uint32_t row = 0; row < voted.classes.size(); ++row) {
        if (voted.classes[row] >= 0) seen.push_back(row);
    }
    for (std::uint32_t row = 0; row < labels.classes.size(); ++row) {
        if (labels.classes[row] < 0) missing.push_back(row);
    }
    if (missing.size() == subject.cloud.size() - run.inputs.front().extent.valid_points) return labels;

    const auto gathered = [](const std::vector<Vector3>& positions, std::span<const std::uint32_t> rows) {
        std::vector<Vector3> own(rows.size());
        std::ranges::transform(rows, own.begin(), [&](std::uint32_t row) { return positions[row]; });
        return own;
    };
    const Index index(run.contexts().front(), PointView(gathered(subject.samples.positions, seen)));
    constexpr std::size_t bytes_per_query = 128;
    const std::size_t step = run.memory.batch_bytes() / bytes_per_query;
    for (std::size_t first = 0; first < missing.size(); first += step) {
        const auto rows = std::span(missing).subspan(first, std::min(step, missing.size() - first));
        const std::vector<Vector3> queries = gathered(subject.targets(), rows);
        const auto nearest =
            pointcl::knn(index, PointView(queries), {.k = 1}).indices().download<std::int32_t>();
        for (std::size_t i = 0; i < rows.size(); ++i) {
            if (nearest[i] < 0) continue;
            labels.classes[rows[i]] = voted.classes[seen[nearest[i]]];
            labels.confidences[rows[i]] = voted.confidences[seen[nearest[i]]];
            ++report.from_nearest;
        }
    }
    return labels;
}

/// Counts and scores the labels of the run's one input, and writes them.
void conclude(Run& run, const ModelInfo& model, Cloud& cloud, const Labels& labels,
              const std::optional<std::string>& truth_name, InferReport& report) {
    const Field* truth = find_truth(run.inputs.front(), cloud, truth_name);
    Scorer scorer(codes_of({.classes = model.classes}));
    scorer.add(truth, labels.classes);
    if (const std::uint64_t unknown = scorer.fill(report, truth_name.has_value()); unknown > 0) {
        warn_of_input(run, fmt::format("{} points are not scored, since their '{}' is no class from 0 to {}",
                                       fmt::group_digits(unknown), truth->name, model.classes.size() - 1));
    }

    Columns columns = presented(run, run.operation.columns, {});
    columns[0].bytes = Field::from({}, labels.confidences).bytes;
    columns[1].bytes = Field::from({}, labels.classes).bytes;
    if (run.page) run.page->notes.label_names[columns[1].name] = model.classes;
    Outputs outputs(run, run.targets());
    write_batch(run, cloud, std::move(columns), {&outputs});
    outputs.commit();
    write_pages(run);
    run.count(run.inputs.front());
}

InferReport label_in_passes(const Job& job, const Model& model, const InferJobOptions& options) {
    const InferPlan plan(model.info(), options);
    InferReport found{.classes = std::vector<ClassReport>(plan.classes)};
    found.report = run_inference(job, labelling(), [&](Run& run) {
        Subject subject = read_subject(run, plan);
        find_truth(run.inputs.front(), subject.cloud, plan.labels);  // a wrong name, before the long part
        Labels labels(subject.cloud.size());
        if (!subject.samples.positions.empty()) {
            const Labels voted = vote(run, plan, Network(run.contexts().front(), model, options.network),
                                      subject.samples, found);
            labels = plan.classifies ? for_whole_shape(subject.cloud, voted.classes[0], voted.confidences[0])
                                     : filled_from_nearest(run, subject, voted, found);
        }
        subject.samples = {};
        conclude(run, model.info(), subject.cloud, labels, plan.labels, found);
    });
    return found;
}

InferReport classify_sparse(const Job& job, const Model& model, const InferJobOptions& options) {
    const Axes axes = parse_axes(options.axes);
    InferReport found{.classes = std::vector<ClassReport>(model.info().classes.size())};
    const std::size_t votes = votes_of(options, default_folds);
    found.report = run_inference(job, labelling(), [&](Run& run) {
        auto [cloud, probabilities] = classify_input(run, model, options.network, axes, votes);
        Labels labels(cloud.size());
        if (const auto best = std::ranges::max_element(probabilities); best != probabilities.end()) {
            labels = for_whole_shape(cloud, static_cast<std::int32_t>(best - probabilities.begin()),
                                     static_cast<float>(*best));
            found.passes = votes;
        }
        for (std::size_t i = 0; i < probabilities.size(); ++i)
            found.classes[i].probability = probabilities[i];
        conclude(run, model.info(), cloud, labels, options.labels.value_or(""), found);
    });
    return found;
}

void refuse_idle_options(const ModelInfo& model, const InferJobOptions& options) {
    const bool is_segmenter = model.sparse && model.task != pointcl::Task::classification;
    if (!is_segmenter && !options.keep.empty())
        fail(ErrorCode::invalid_argument, "infer: only a sparse segmenter keeps classes");
    if (!model.sparse) return;
    with_category(model, options.category);
    if (options.points || options.block_size || options.block_stride || options.max_passes) {
        fail(ErrorCode::invalid_argument,
             "infer: a sparse network sees all points at once, so it has no blocks or passes to set");
    }
    if (is_segmenter && options.votes)
        fail(ErrorCode::invalid_argument, "infer: a sparse segmenter looks once, so it takes no votes");
}

}  // namespace

InferReport infer(const Job& job, const Model& model, const InferJobOptions& options) {
    refuse_idle_options(model.info(), options);
    require_own_name(job, label_columns());
    if (!model.info().sparse) return label_in_passes(job, model, options);
    return model.info().task == pointcl::Task::classification ? classify_sparse(job, model, options)
                                                              : segment_survey(job, model, options);
}

}  // namespace pointcl::survey
