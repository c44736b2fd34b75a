#pragma once

#include <cstddef>

#include "nn/train/parameters.hpp"

/// Batch norms and activations in training. Call these inside a stage. `sites` counts the rows without the
/// ground state, which is normalised like them but takes no part in the statistics.
namespace pointcl::nn {

/// The length of the blocks in which that many rows are summed. With about as many blocks, both sums are
/// short, which keeps their rounding errors small.
std::size_t summed_rows(std::size_t rows);

/// The table for normalise_rows, by the batch's statistics, which also go into `next`. Fewer than two sites
/// take the running ones.
Matrix measure_batch(Runtime& runtime, const Matrix& in, std::size_t sites, float eps,
                     const LayerTensors& norm, const LayerTensors& next);

/// The way back through an activation. All but `gradient` may be none.
struct Gate {
    Matrix gradient;
    Matrix other_gradient;  ///< From a second reader; it is added.
    float negative_slope = 1;
    Matrix result;  ///< The activation's. It is not needed if the batch norm alone came before.
    Matrix in;      ///< The batch norm's input.
    Matrix normal;  ///< From measure_batch.
};

/// What one pass over a gate's rows can give. Each may be none.
struct GateResults {
    Matrix gated;  ///< The gradient before the activation.
    Matrix scale_gradient;
    Matrix shift_gradient;
    Matrix bias_gradient;  ///< Of the convolution before.
};

void pass_gate(Runtime& runtime, const Gate& gate, std::size_t sites, const GateResults& results);

/// The gradient of the batch norm's input, after pass_gate. It may overwrite that input.
void normalise_backward(Runtime& runtime, const Gate& gate, std::size_t sites, const Matrix& out);

}  // namespace pointcl::nn
