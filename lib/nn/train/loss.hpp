#pragma once

#include <cstddef>

#include <pointcl/training.hpp>

#include "primitives/matrix.hpp"

namespace pointcl::nn {

struct BatchLoss {
    StepResult result;
    double weight = 0;  ///< Of all labelled rows.
    Matrix gradient;    ///< Of the loss times that weight.
};

/// Weighted cross-entropy with smoothed labels. Use it inside a stage.
class Loss {
public:
    /// Throws if the options do not suit the model.
    Loss(Runtime& runtime, const ModelInfo& model, const TrainerOptions& options);

    /// Rows past the labels count for nothing. Throws if a label is no class, or the loss is not finite.
    [[nodiscard]] BatchLoss of(const Matrix& output, const Array& labels) const;

private:
    [[noreturn]] void explain_failure(const Array& labels) const;

    Runtime& runtime_;
    std::size_t classes_;
    float smoothing_;
    Buffer class_weights_;
};

}  // namespace pointcl::nn
