// A network's inputs as `infer` prepares them, for training elsewhere.

#include "core/fail.hpp"
#include "pipelines/infer/common.hpp"
#include "pipelines/infer/passes.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/infer/subject.hpp"
#include "pipelines/shapes/folders.hpp"

namespace pointcl::survey {
namespace {

class Collector : public PassSink {
public:
    Collector(Run& run, const InferPlan& plan, const ModelInfo& model, const Field* truth, Examples& examples)
        : run_(run), plan_(plan), book_(codes_of(model)), truth_(truth), examples_(examples) {}

    void expect(std::size_t passes) override {
        const std::size_t values = passes * plan_.points * examples_.channels;
        run_.memory.require_whole("these examples", 2.0 * sizeof(float) * static_cast<double>(values));
        examples_.inputs.reserve(values);
        run_.monitor.expect(passes, "prepare");
    }

    void add(std::span<const std::uint32_t> rows, std::span<const float> input) override {
        examples_.inputs.insert(examples_.inputs.end(), input.begin(), input.end());
        for (std::size_t i = 0; truth_ && i < plan_.points; ++i)
            examples_.labels.push_back(book_.class_of(truth_->value(rows[i % rows.size()])));
        ++examples_.passes;
        run_.monitor.advance(1);
    }

private:
    Run& run_;
    const InferPlan& plan_;
    CodeBook book_;
    const Field* truth_;
    Examples& examples_;
};

const Field* required_truth(const Run& run, const InferPlan& plan, const Subject& subject) {
    if (plan.classifies) return nullptr;
    if (subject.is_mesh()) refuse_input(run, "a segmenter learns from labelled points, and this is a mesh");
    const Field* truth = find_truth(run.inputs.front(), subject.cloud, plan.labels);
    if (!truth || (!plan.labels && is_unclassified(*truth)))
        refuse_input(run, "it has no labels in a field with a usual name, such as 'label'");
    return truth;
}

}  // namespace

Examples examples(const Job& job, const Model& model, const InferJobOptions& options) {
    if (model.info().sparse || !job.outputs.empty())
        fail(ErrorCode::invalid_argument, "examples: they are for PointNet++ and DGCNN, and go to no file");
    const InferPlan plan(model.info(), options);
    Examples found{.points = plan.points, .channels = 3 * plan.channels.size()};
    run_inference(job, {.columns = label_columns()}, [&](Run& run) {
        Subject subject = read_subject(run, plan);
        if (subject.samples.positions.empty()) return;
        Collector collector(run, plan, model.info(), required_truth(run, plan, subject), found);
        draw_passes(run, plan, subject.samples, collector);
    });
    return found;
}

std::vector<ShapeFile> find_shapes(const std::filesystem::path& folder) {
    const std::vector<FoundFile> files = find_samples(folder, {});
    const std::optional<Split> held_out = held_out_split(files);
    std::vector<ShapeFile> shapes;
    for (const auto& [path, class_name, split] : files) {
        if (!class_name.empty() && (is_for_training(split) || split == held_out))
            shapes.push_back({path, class_name, split == held_out});
    }
    return shapes;
}

}  // namespace pointcl::survey
