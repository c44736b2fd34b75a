// The job that labels every point of a scan or a shape.

#include <algorithm>

#include "core/fail.hpp"
#include "pipelines/infer/attributes.hpp"
#include "pipelines/infer/common.hpp"
#include "pipelines/infer/passes.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/infer/subject.hpp"
#include "survey/job/outputs.hpp"

namespace pointcl::survey {
namespace {

Operation labelling() {
    return {.columns = {{.name = "confidence", .description = "Probability of the prediction"},
                        {.name = "prediction", .type = DataType::int32, .description = "Predicted class"}},
            .last_stands_alone = true};
}

/// Labels for the samples that the network saw, or one for a classifier's shape.
Labels vote(Run& run, const InferPlan& plan, const Network& network, Samples& samples, InferReport& report) {
    const Bulk bulk = run.monitor.timed("prepare", [&] { return Bulk(samples.positions, plan.block_size); });
    if (bulk.rows.empty()) refuse_input(run, "all coordinates are marks for missing data");
    if (plan.takes(InputChannels::normal) && samples.normals.empty())
        samples.normals = estimate_normals(run, samples, bulk, plan.block_size == 0);
    Ballot ballot(run, plan, network, samples, bulk.box);
    report.blocks = draw_passes(run, plan, samples.positions, bulk, ballot);
    report.passes = ballot.passes();
    Labels labels = ballot.close();
    for (std::size_t i = 0; plan.classifies && i < plan.classes; ++i)
        report.classes[i].probability = ballot.probability(0, i);
    return labels;
}

Labels for_whole_shape(const Subject& subject, const Labels& shape) {
    Labels labels(subject.cloud.size());
    for (std::size_t row = 0; row < labels.classes.size(); ++row) {
        if (!std::ranges::all_of(subject.targets()[row], [](double value) { return std::isfinite(value); }))
            continue;
        labels.classes[row] = shape.classes.front();
        labels.confidences[row] = shape.confidences.front();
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

void write_labels(Run& run, const ModelInfo& model, Cloud& cloud, const Labels& labels) {
    Columns columns = presented(run, run.operation.columns, {});
    columns[0].bytes = Field::from({}, labels.confidences).bytes;
    columns[1].bytes = Field::from({}, labels.classes).bytes;
    if (run.page) run.page->notes.label_names[columns[1].name] = model.classes;
    Outputs outputs(run, run.targets());
    write_batch(run, cloud, std::move(columns), {&outputs});
    outputs.commit();
    write_pages(run);
}

}  // namespace

InferReport infer(const Job& job, const Model& model, const InferJobOptions& options) {
    const InferPlan plan(model.info(), options);
    if (job.field == "confidence")
        fail(ErrorCode::invalid_argument, "infer: another result has the name 'confidence'");
    InferReport found{.classes = std::vector<ClassReport>(plan.classes)};
    found.report = run_inference(job, labelling(), [&](Run& run) {
        Subject subject = read_subject(run, plan);
        const Field* truth = find_truth(run, subject.cloud, plan.labels);
        Labels labels(subject.cloud.size());
        if (!subject.samples.positions.empty()) {
            const Labels voted = vote(run, plan, Network(run.contexts().front(), model, options.network),
                                      subject.samples, found);
            labels = plan.classifies ? for_whole_shape(subject, voted)
                                     : filled_from_nearest(run, subject, voted, found);
        }
        for (const std::int32_t label : labels.classes) {
            if (label >= 0) ++found.classes[label].points;
        }
        if (truth) add_score(run, *truth, labels.classes, found);
        subject.samples = {};
        write_labels(run, model.info(), subject.cloud, labels);
        run.count(run.inputs.front());
    });
    return found;
}

}  // namespace pointcl::survey
