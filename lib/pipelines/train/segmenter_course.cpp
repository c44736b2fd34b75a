// The course of a U-Net that labels the points of scans.

#include <numeric>

#include <fmt/ranges.h>
#include <xxhash.h>

#include "core/fail.hpp"
#include "pipelines/infer/score.hpp"
#include "pipelines/train/course.hpp"
#include "pipelines/train/segmenter_crop.hpp"

namespace pointcl::survey {
namespace {

constexpr const char* default_notation = "unet:16-24-32-48";

/// If a class has less than this share of the points, that share of the crops is dealt evenly to the classes.
constexpr double rare_share = 0.03, anchored_share = 0.75;

template <class T>
std::uint64_t digest_of(const std::vector<T>& values, std::uint64_t so_far) {
    return XXH3_64bits_withSeed(values.data(), values.size() * sizeof(T), so_far);
}

class SegmenterCourse : public Course {
public:
    SegmenterCourse(Run& run, const TrainOptions& options)
        : run_(run),
          options_(options),
          set_(read_labelled_scans(run, options)),
          counts_(set_.classes.size()) {
        double voxels = 0;
        for (const LabelledScan& scan : set_.scans) {
            for (const std::uint32_t point : scan.teaching) ++counts_[scan.classes[point]];
            ends_.push_back((ends_.empty() ? 0 : ends_.back()) + scan.teaching.size());
            voxels += scan.teaching.empty() ? 0 : scan.voxels;
        }
        if (ends_.back() == 0)
            fail(ErrorCode::invalid_data,
                 "train: no point that is left for training has a code of the classes");
        for (std::size_t i = 0; i < counts_.size(); ++i) {
            if (counts_[i] == 0)
                run.monitor.warn()(fmt::format("no training point has the class '{}'", set_.classes[i].name));
        }
        constexpr std::size_t fewest_samples = 8;
        samples_ = std::max(fewest_samples, static_cast<std::size_t>(voxels) / Crop::voxels);
        if (has_rare_class()) list_anchors();
    }

    [[nodiscard]] Plan plan() const override {
        Plan plan{.design = {.notation = options_.notation.empty() ? default_notation : options_.notation,
                             .input_channels = Features(set_.features).channels(),
                             .input = {.voxel_size = set_.voxel_size, .features = set_.features},
                             .seed = options_.seed},
                  .trainer = {.network = options_.network, .class_weights = class_weights()},
                  .samples = samples_,
                  .epochs = std::clamp<std::size_t>(2000 / samples_, 10, 100),
                  .batch = 4,
                  .learning_rate = 6e-3F};
        if (!plan.design.notation.starts_with("unet")) {
            fail(ErrorCode::invalid_argument, "train: a segmenter is a U-Net, such as {}, not '{}'",
                 default_notation, plan.design.notation);
        }
        for (const auto& [name, codes] : set_.classes) {
            plan.design.classes.push_back(name);
            plan.design.input.codes.push_back(codes);
        }
        std::uint64_t digest = 0;
        for (const LabelledScan& scan : set_.scans) {
            digest = digest_of(scan.records.points, digest_of(scan.records.attributes, digest));
            digest = digest_of(scan.classes, digest_of(scan.teaching, digest));
        }
        plan.fingerprint = fmt::format("segmenter 2 {:016x} {} {} {}", digest, set_.voxel_size, set_.features,
                                       plan.design.input.codes);
        return plan;
    }

    [[nodiscard]] PreparedBatch prepare(const ModelInfo& model, const std::vector<std::size_t>& samples,
                                        std::uint64_t seed) const override {
        Crop all;
        Offsets offsets{0};
        const auto append = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
        for (const std::size_t sample : samples) {
            const Crop one = crop(sample, Random(seed).fork(sample));
            append(all.sites.coordinates, one.sites.coordinates);
            append(all.sites.features, one.sites.features);
            append(all.labels, one.labels);
            offsets.push_back(std::ssize(all.labels));
        }
        return [all = std::move(all), offsets, channels = model.input_channels](const Context& context) {
            const std::size_t sites = all.labels.size();
            return TrainingBatch{
                Sites(Array::upload(context, all.sites.coordinates, {sites, 3}), {}, offsets),
                Array::upload(context, all.sites.features, {sites, channels}),
                Array::upload(context, all.labels)};
        };
    }

    /// As `infer` would label the whole file.
    Confusion test(const Context& context, const Model& model) override {
        if (std::ranges::all_of(set_.scans, is_empty, &LabelledScan::held_out)) return {};
        const ScenePlan plan(model);
        const CodeBook book(plan.codes);
        Segmenter segmenter(run_, context, model, options_.network, plan, 1);
        Confusion confusion(counts_.size(), std::vector<std::uint64_t>(counts_.size()));
        for (const LabelledScan& scan : set_.scans) {
            const auto score = [&](std::span<const Record> points, const Columns& results) {
                const auto codes = results.back().as<std::int32_t>();
                for (std::size_t row = 0; row < points.size(); ++row) {
                    if (const int truth = scan.classes[points[row].id]; truth >= 0)
                        ++confusion[truth][book.class_of(codes[row])];
                }
            };
            segmenter.label({scan.source(), scan.source(), score}, scan.held_out);
        }
        return confusion;
    }

    void add_to(TrainReport& report) const override { report.held_out = set_.held_out; }

private:
    /// A teaching point that stands for its class in its column.
    struct Anchor {
        std::uint32_t scan;
        std::uint32_t point;
    };

    [[nodiscard]] bool has_rare_class() const {
        const double few = rare_share * static_cast<double>(ends_.back());
        return std::ranges::any_of(counts_, [&](double count) { return count > 0 && count < few; });
    }

    /// One to a column, so that a thinly scanned object is picked as often as one beside the scanner.
    void list_anchors() {
        anchors_.resize(counts_.size());
        for (std::uint32_t number = 0; number < set_.scans.size(); ++number) {
            const LabelledScan& scan = set_.scans[number];
            std::vector<std::size_t> anchored_until(counts_.size());
            auto column = scan.columns.begin();
            for (const std::uint32_t point : scan.teaching) {
                while (point >= column->end) ++column;
                const std::int16_t own = scan.classes[point];
                if (std::exchange(anchored_until[own], column->end) <= point)
                    anchors_[own].push_back({number, point});
            }
        }
        std::erase_if(anchors_, [](const std::vector<Anchor>& anchors) { return anchors.empty(); });
    }

    /// Each sample has its own run of the teaching points, so that an epoch visits all parts of the data.
    [[nodiscard]] Crop crop(std::size_t sample, Random random) const {
        if (!anchors_.empty() && random.chance(anchored_share)) {
            const Anchor& anchor = random.pick(random.pick(anchors_));
            return crop_around(set_, set_.scans[anchor.scan], anchor.point, random);
        }
        const double share = (static_cast<double>(sample) + random.uniform()) / static_cast<double>(samples_);
        const std::size_t place =
            std::min(static_cast<std::size_t>(share * static_cast<double>(ends_.back())), ends_.back() - 1);
        const auto end = std::ranges::upper_bound(ends_, place);
        const LabelledScan& scan = set_.scans[end - ends_.begin()];
        return crop_around(set_, scan, scan.teaching[place + scan.teaching.size() - *end], random);
    }

    /// A rare class weighs more, by the root of how much rarer it is than the commonest, and at most tenfold.
    /// With anchors, which favour it already, the root is taken again, or it would be found where it is not.
    [[nodiscard]] std::vector<float> class_weights() const {
        const double most = std::ranges::max(counts_);
        std::vector<float> weights;
        weights.reserve(counts_.size());
        for (const double count : counts_)
            weights.push_back(static_cast<float>(std::sqrt(most / std::max(count, most / 100))));
        if (!anchors_.empty()) {
            for (float& weight : weights) weight = std::sqrt(weight);
        }
        return weights;
    }

    Run& run_;
    const TrainOptions& options_;
    LabelledScans set_;
    std::vector<double> counts_;     ///< Of each class's teaching points.
    std::vector<std::size_t> ends_;  ///< Of each scan's teaching points, among all.
    std::size_t samples_ = 0;
    std::vector<std::vector<Anchor>> anchors_;  ///< By class; none unless one is rare.
};

}  // namespace

std::unique_ptr<Course> segmenter_course(Run& run, const TrainOptions& options) {
    return std::make_unique<SegmenterCourse>(run, options);
}

}  // namespace pointcl::survey
