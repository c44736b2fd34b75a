#include "nn/train/loss.hpp"

#include <cmath>
#include <utility>

#include "core/fail.hpp"
#include "nn/train/batch_norm.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {
namespace {

constexpr std::string_view kernel_file = "nn/train/loss.cl";

}  // namespace

Loss::Loss(Runtime& runtime, const ModelInfo& model, const TrainerOptions& options)
    : runtime_(runtime), classes_(model.classes.size()), smoothing_(options.label_smoothing) {
    if (!(smoothing_ >= 0 && smoothing_ < 1)) {
        fail(ErrorCode::invalid_argument, "train: the label smoothing must be from 0 to below 1, not {}",
             smoothing_);
    }
    std::vector<float> weights = options.class_weights;
    if (weights.empty()) weights.assign(classes_, 1);
    if (weights.size() != classes_) {
        fail(ErrorCode::invalid_argument, "train: the model has {} classes, and there are {} class weights",
             classes_, weights.size());
    }
    for (const float weight : weights) {
        if (!std::isfinite(weight) || weight < 0) {
            fail(ErrorCode::invalid_argument, "train: a class weight must be finite and at least 0, not {}",
                 weight);
        }
    }
    class_weights_ = runtime.upload(weights);
}

BatchLoss Loss::of(const Matrix& output, const Array& labels) const {
    BatchLoss loss{.gradient = scratch_matrix(runtime_, output.rows, output.columns)};
    const Buffer label_buffer = device_buffer(labels);
    const Buffer tallies = runtime_.scratch(output.rows * sizeof(Float4));
    runtime_.launch(runtime_.kernel({kernel_file}, "cross_entropy"), output.rows,
                    arguments(output.rows, output.columns, output.columns - classes_, output, labels.size(),
                              label_buffer, class_weights_, smoothing_, loss.gradient, tallies));
    const std::size_t block_rows = summed_rows(output.rows);
    const std::size_t blocks = divide_up(output.rows, block_rows);
    const Buffer sums = runtime_.scratch(blocks * sizeof(Float4));
    runtime_.launch(runtime_.kernel({kernel_file}, "sum_tallies", runtime_.tuning().search_group), blocks,
                    {output.rows, block_rows, tallies, sums});

    for (const auto& [weighted, weight, labelled, correct] : runtime_.download<Float4>(sums, blocks)) {
        loss.result.loss += weighted;
        loss.weight += weight;
        loss.result.labelled += static_cast<std::uint64_t>(labelled);
        loss.result.correct += static_cast<std::uint64_t>(correct);
    }
    if (!std::isfinite(loss.result.loss)) explain_failure(labels);
    if (loss.weight > 0) loss.result.loss /= loss.weight;
    return loss;
}

void Loss::explain_failure(const Array& labels) const {
    const auto all = labels.download<std::int32_t>();
    for (std::size_t row = 0; row < all.size(); ++row) {
        if (all[row] < -1 || std::cmp_greater_equal(all[row], classes_)) {
            fail(ErrorCode::invalid_argument, "train: label {} is {}, and must be from 0 to {}, or -1", row,
                 all[row], classes_ - 1);
        }
    }
    fail(ErrorCode::invalid_data, "train: the loss is not finite; try a lower learning rate");
}

}  // namespace pointcl::nn
