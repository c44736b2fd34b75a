#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <pointcl/network.hpp>

#include "nn/run/rule_books.hpp"
#include "nn/sparse/layers.hpp"

namespace pointcl::nn {

/// What inference and training keep of a sparse network from pass to pass.
struct SparseSetup {
    /// Throws unless the model is sparse.
    SparseSetup(const Context& on, const Model& model, const NetworkOptions& options,
                std::string_view operation_name);

    /// Throws unless the network can take these.
    void require_input(const Sites& sites, const Array& features) const;

    Context context;
    std::string_view operation;  ///< For errors; a literal.
    Plan plan;
    ConvolutionMethod method;
    GemmBackend backend;
    /// CLBlast picks its kernel by the number of rows, so with it a site's bits might depend on its batch.
    GemmBackend linear_backend;
};

/// What a step needs of its weights. Each may be none.
struct StepWeights {
    std::optional<ConvolutionWeights> convolution;
    Matrix bias;
    Matrix normal;  ///< Of a step that does not convolve: see normalise_rows.
};

/// Copies the parts of a join that are not made in their place.
void join_parts(Runtime& runtime, const Plan& plan, const Step& step,
                const std::function<Matrix(std::size_t)>& value);

/// One batch on its way through a sparse network: its rule books and its values. It lives inside a stage.
class SparsePass {
public:
    SparsePass(const SparseSetup& setup, const Sites& sites, const Matrix& features, std::uint64_t seed);

    /// Calls `work` for each step, from the first or from the last. It reports progress, and names the layer
    /// in errors.
    void walk(bool backwards, const std::function<void(const Step&)>& work);

    /// Makes the step's result. A pooling notes its `winners`, if there is a place for them.
    void run(const Step& step, const StepWeights& weights, Buffer* winners = nullptr);
    void convolve(const Step& step, const ConvolutionWeights& weights, const Matrix& out,
                  const Finish& finish);

    /// With the ground state's row, if it has one. A value's memory is taken on first use.
    const Matrix& value(std::size_t index);
    void release(std::size_t index) { values_[index].reset(); }
    Matrix residual(const Step& step) { return step.residual ? value(*step.residual) : Matrix{}; }

    /// A value's rows but for the ground state: its sites, or a classifier's clouds.
    [[nodiscard]] std::size_t active_rows(std::size_t index) const;
    [[nodiscard]] std::size_t rows(std::size_t index) const;
    [[nodiscard]] Convolution convolution(const Step& step) const;
    /// For a classifier's last step, int32: the row that each cloud reads, or -1.
    [[nodiscard]] Buffer rows_of_clouds(const Step& step) const;

private:
    [[nodiscard]] bool is_for_clouds(std::size_t index) const;

    const SparseSetup& setup_;
    const Plan& plan_;
    Runtime& runtime_;
    RuleBooks books_;
    std::vector<std::optional<Matrix>> values_;
};

}  // namespace pointcl::nn
