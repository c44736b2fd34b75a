#include "pipelines/scenes/scene_job.hpp"

#include <cstring>
#include <deque>

#include <fmt/ranges.h>
#include <xxhash.h>

#include "core/fail.hpp"
#include "io/field_key.hpp"
#include "pipelines/infer/common.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/scenes/segmenter.hpp"
#include "pipelines/scenes/tree_base.hpp"
#include "survey/tiling/cell_work.hpp"

namespace pointcl::survey {
namespace {

using Take = std::function<bool(const Records&)>;

/// Returns false if `take` did.
bool read_from(const Store& store, const Box& box, const Take& take) {
    Records records;
    return std::ranges::all_of(store.fragments(), [&](const Store::Fragment& fragment) {
        if (!touch(fragment.box, box)) return true;
        store.read(fragment, box, records);
        return records.points.empty() || take(records);
    });
}

PointSource all_points_of(Catalog& catalog) {
    return [&catalog](const Box& box, const Take& take) {
        for (const Input* input : catalog.inputs_in(box)) {
            if (const auto store = catalog.store(*input); store && !read_from(*store, box, take)) return;
        }
    };
}

/// A page's legend, by code.
std::vector<std::string> legend_of(const ModelInfo& model, const ScenePlan& plan) {
    constexpr int most = 1000;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < plan.codes.size(); ++i) {
        for (const int code : plan.codes[i]) {
            if (code < 0 || code >= most) continue;
            names.resize(std::max<std::size_t>(names.size(), code + 1));
            names[code] = model.classes[i];
        }
    }
    return names;
}

class SceneWork : public CellWork {
public:
    SceneWork(const Model& model, const InferJobOptions& options)
        : model_(model), options_(options), plan_(model, parse_axes(options.axes)), scorer_(plan_.codes) {}

    [[nodiscard]] const ScenePlan& plan() const { return plan_; }

    void check(const Input& input) const override {
        if (const std::string name = plan_.features.missing_field(input.layout); !name.empty())
            refuse_input(input, fmt::format("the model needs the field '{}', which is not there", name));
        if (input.is_target) find_truth(input, input.layout, options_.labels);
    }

    [[nodiscard]] std::size_t attributes() const override { return plan_.features.attributes(); }

    [[nodiscard]] std::vector<float> attributes_of(const Cloud& batch) const override {
        return plan_.features.attributes_of(batch);
    }

    void begin(Run& run, Catalog& catalog, std::size_t workers) override {
        run_ = &run;
        scorer_ = Scorer(plan_.codes);
        segmenters_.clear();
        for (const Context& context : run.contexts())
            segmenters_.emplace_back(run, context, model_, options_.network, plan_, workers);
        if (run.page && run.job.field != "classification") {
            run.page->notes.label_names[run.job.field.empty() ? plan_.columns.back().name : run.job.field] =
                legend_of(model_.info(), plan_);
        }
        if (!is_tree()) return;
        std::uint64_t points = 0;
        for (const Input& input : run.inputs) points += catalog.store(input) ? input.points : 0;
        plan_.frame.tree_base = tree_base(all_points_of(catalog), plan_, points);
    }

    std::size_t compute(Catalog& catalog, Group& group, std::size_t device, const Box& cell) override {
        const auto targets = [&](const Box& box, const Take& take) {
            for (const auto& store : group.stores) {
                if (!read_from(*store, box, take)) return;
            }
        };
        const auto put = [&](std::span<const Record> points, const Columns& columns) {
            group.results.at(points.front().input()).put(points, columns, 0);
            run_->monitor.advance(points.size());
            const Box reach = is_tree() ? all_space : plan_.reach_of(box_around(points, &Record::xyz));
            const std::scoped_lock lock(group.mutex);
            grow(group.reach, reach);
        };
        return segmenters_[device].label({targets, all_points_of(catalog), put}, cell);
    }

    void review(const Input& input, const Cloud& batch, Columns& results) override {
        if (batch.size() == 0) return;
        scorer_.add(find_truth(input, batch, options_.labels), results.back().as<std::int32_t>());
        const Field* old = options_.keep.empty() ? nullptr : find_field(batch, "classification");
        for (std::size_t row = 0; old && row < batch.size(); ++row) {
            const auto kept = std::ranges::find(options_.keep, old->value(row));
            if (kept == options_.keep.end()) continue;
            const float unknown = NAN;
            std::memcpy(&results.back().bytes[row * sizeof(int)], &*kept, sizeof(int));
            std::memcpy(&results[results.size() - 2].bytes[row * sizeof(float)], &unknown, sizeof(float));
        }
    }

    [[nodiscard]] const Scorer& scorer() const { return scorer_; }

private:
    [[nodiscard]] bool is_tree() const { return plan_.features.has(Features::Kind::tree_position); }

    const Model& model_;
    const InferJobOptions& options_;
    ScenePlan plan_;
    Scorer scorer_;
    Run* run_ = nullptr;
    std::deque<Segmenter> segmenters_;  ///< One for each device.
};

void check_field(const Job& job, const ScenePlan& plan, const InferJobOptions& options) {
    require_own_name(job, plan.columns);
    if (job.field != "classification") {
        if (options.keep.empty()) return;
        fail(ErrorCode::invalid_argument, "infer: classes can be kept only in the field 'classification'");
    }
    std::vector<int> written = options.keep;
    for (const std::vector<int>& codes : plan.codes) written.push_back(codes.front());
    for (const int code : written) {
        if (code < 0 || code > UINT8_MAX)
            fail(ErrorCode::invalid_argument, "infer: a classification holds 0 to 255, not {}", code);
    }
}

}  // namespace

InferReport segment_survey(const Job& given_job, const Model& model, const InferJobOptions& options) {
    Job job = given_job;
    if (io::field_key(job.field) == "classification") job.field = "classification";
    SceneWork work(model, options);
    check_field(job, work.plan(), options);

    const std::string weights = job.out_dir.empty() ? "" : model.bytes();
    const Operation operation{
        .signature = fmt::format("segment 1 {:016x} {} {}", XXH3_64bits(weights.data(), weights.size()),
                                 options.axes, options.keep),
        .needs_index = false,
        .device_share = 0.5,
        .columns = work.plan().columns,
        .cell_work = &work,
        .gives_classes = true,
        .last_stands_alone = true,
        .description = "inference"};
    InferReport found{.report = run_job(job, operation)};
    work.scorer().fill(found, options.labels.has_value());
    return found;
}

}  // namespace pointcl::survey
