#pragma once

#include <cstdint>
#include <vector>

#include "nn/run/sparse_pass.hpp"
#include "nn/train/batch_norm.hpp"

namespace pointcl::nn {

/// One batch, forwards through a network and back. It lives inside a stage, and writes nothing but the
/// parameters' gradients.
class TrainingPass {
public:
    TrainingPass(const SparseSetup& setup, const Parameters& parameters, const Sites& sites,
                 const Matrix& features, std::uint64_t seed);

    /// The network's output.
    Matrix forward();
    void backward(Matrix output_gradient);

private:
    /// What the backward pass needs of a step, beside values.
    struct Trace {
        Matrix norm_input;
        Matrix normal;
        Buffer winners;
    };

    void step_forward(const Step& step);
    void step_backward(const Step& step);
    Gate gate_of(const Step& step);
    Matrix undo_finish(const Step& step);
    void undo_convolution(const Step& step, const Matrix& gradient);
    void undo_join(const Step& step, const Matrix& gradient);
    void undo_output(const Step& step, const Matrix& gradient);

    /// A new matrix that is as large as the value.
    Matrix matrix_like(std::size_t value);
    /// The same, as one more term of the value's gradient.
    Matrix new_gradient(std::size_t value);

    Runtime& runtime_;
    const SparseSetup& setup_;
    const Plan& plan_;
    const Parameters& parameters_;
    SparsePass pass_;
    /// These are by value.
    std::vector<bool> is_kept_;
    std::vector<Trace> traces_;
    std::vector<std::vector<Matrix>> gradients_;  ///< A term from each reader; the next kernel adds them.
};

}  // namespace pointcl::nn
