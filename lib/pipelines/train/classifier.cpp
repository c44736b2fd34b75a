// The course of a classifier of shapes, drawings or films.

#include <algorithm>

#include <xxhash.h>

#include "core/fail.hpp"
#include "pipelines/shapes/classify.hpp"
#include "pipelines/shapes/design.hpp"
#include "pipelines/shapes/division.hpp"
#include "pipelines/shapes/views.hpp"
#include "pipelines/train/course.hpp"

namespace pointcl::survey {
namespace {

constexpr std::size_t usual_batch = 32;

/// A small collection needs many looks at each sample, and a large one a few.
std::size_t usual_epochs(std::size_t samples) {
    constexpr std::size_t looks = 96'000, least = 20, most = 200;
    return std::clamp(looks / samples, least, most);
}

class ClassifierCourse final : public Course {
public:
    ClassifierCourse(Run& run, const TrainOptions& options, const std::vector<FoundFile>& files)
        : run_(run),
          options_(options),
          design_(classifier_design(run, options, files)),
          collection_(run, {.input_channels = design_.input_channels, .sparse = design_.input}, files),
          division_(run, options, collection_.entries()) {
        design_.classes = division_.classes;
    }

    [[nodiscard]] Plan plan() const override {
        std::uint64_t digest = 0;
        for (const std::size_t i : division_.training) {
            const Collection::Entry& entry = collection_.entries()[i];
            const std::string text = fmt::format("{} {}", entry.digest, entry.file.class_name);
            digest = XXH3_64bits_withSeed(text.data(), text.size(), digest);
        }
        return {.design = design_,
                .trainer = {.weight_decay = 0.05F, .label_smoothing = 0.1F},
                .samples = division_.training.size(),
                .epochs = usual_epochs(division_.training.size()),
                .batch = usual_batch,
                .learning_rate = 0.005F,
                .fingerprint = fmt::format("{:016x}", digest)};
    }

    [[nodiscard]] PreparedBatch prepare(const ModelInfo& model, const std::vector<std::size_t>& samples,
                                        std::uint64_t seed) const override {
        std::vector<std::size_t> entries;
        std::vector<std::int32_t> labels;
        std::vector<View> views;
        for (const std::size_t sample : samples) {
            entries.push_back(division_.training[sample]);
            labels.push_back(division_.labels[entries.back()]);
            views.push_back(training_view(*model.sparse, Random(seed).fork(sample)));
        }
        return [voxels_on = place(collection_.samples(entries), views, model.sparse->grid),
                labels](const Context& context) -> TrainingBatch {
            const Voxels voxels = voxels_on(context);
            return {voxels.sites, voxels.features, Array::upload(context, labels)};
        };
    }

    Confusion test(const Context& context, const Model& model) override {
        const std::span<const std::size_t> held_out(division_.test);
        if (held_out.empty()) return {};
        const std::size_t folds = options_.classifier.folds, batch = options_.batch.value_or(usual_batch);
        const Network network(context, model, options_.network);
        confusion_.assign(design_.classes.size(), std::vector<std::uint64_t>(design_.classes.size()));
        right_by_folds_.assign(folds, 0);
        run_.monitor.expect(held_out.size() * folds, "testing");
        for (std::size_t first = 0; first < held_out.size(); first += batch) {
            const auto entries = held_out.subspan(first, std::min(batch, held_out.size() - first));
            const SharedSamples samples = collection_.samples(entries);
            std::vector<std::vector<double>> looks;
            looks.reserve(folds);
            for (std::size_t fold = 0; fold < folds; ++fold) {
                const auto start = std::chrono::steady_clock::now();
                looks.push_back(look_at(context, network, *model.info().sparse, samples, fold));
                run_.monitor.advance(samples.size());
                if (first == 0 && fold == 0) continue;  // it compiles kernels
                timed_seconds_ +=
                    std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
                timed_looks_ += samples.size();
            }
            for (std::size_t i = 0; i < entries.size(); ++i) score(looks, i, division_.labels[entries[i]]);
        }
        run_.monitor.expect(0);
        return confusion_;
    }

    void add_to(TrainReport& report) const override {
        report.left_out = division_.left_out;
        if (right_by_folds_.empty()) return;
        const auto trials = static_cast<double>(division_.test.size() * right_by_folds_.size());
        for (const std::uint64_t right : right_by_folds_)
            report.accuracy_by_folds.push_back(static_cast<double>(right) / trials);
        if (timed_looks_ > 0) report.tests_per_second = static_cast<double>(timed_looks_) / timed_seconds_;
        report.held_out = {fmt::format("{} file{}, {}", division_.test.size(),
                                       division_.test.size() == 1 ? "" : "s",
                                       division_.is_by_share ? "a share of each class" : "by their folders")};
    }

private:
    /// Each fold starts a run of n folds in turn, since one run alone would give a noisy figure for a small
    /// n.
    void score(const std::vector<std::vector<double>>& looks, std::size_t sample, std::int32_t label) {
        const std::size_t classes = design_.classes.size();
        for (std::size_t start = 0; start < looks.size(); ++start) {
            std::vector<double> sums(classes);
            for (std::size_t n = 0; n < looks.size(); ++n) {
                const std::vector<double>& shares = looks[(start + n) % looks.size()];
                for (std::size_t i = 0; i < classes; ++i) sums[i] += shares[sample * classes + i];
                const auto best = std::ranges::max_element(sums) - sums.begin();
                if (best == label) ++right_by_folds_[n];
                if (start == 0 && n + 1 == looks.size()) ++confusion_[label][best];
            }
        }
    }

    Run& run_;
    const TrainOptions& options_;
    SparseDesign design_;
    Collection collection_;
    Division division_;

    Confusion confusion_;
    std::vector<std::uint64_t> right_by_folds_;
    std::size_t timed_looks_ = 0;
    double timed_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Course> classifier_course(Run& run, const TrainOptions& options) {
    // The last batch norm sees one site of each sample.
    constexpr std::size_t least_batch = 4;
    if (options.batch_norm && options.batch.value_or(usual_batch) < least_batch) {
        fail(
            ErrorCode::invalid_argument,
            "train: a classifier's batch norms need a batch of {} or more, not {}; --no-batch-norm takes any",
            least_batch, *options.batch);
    }
    check_folds(options.classifier.folds, "train: the folds");
    return std::make_unique<ClassifierCourse>(run, options, files_to_read(run, options));
}

}  // namespace pointcl::survey
