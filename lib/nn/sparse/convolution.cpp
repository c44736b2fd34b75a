// The layers on a caller's arrays.

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "nn/sparse/products.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

/// Checks one call's arrays, and takes them to and from the matrices of layers.hpp.
class Call {
public:
    Call(const RuleBook& rules, const SparseFeatures& input, std::string_view operation)
        : rules_(rules),
          context_(nn::context_of(rules.input())),
          operation_(operation),
          has_ground_(input.ground.has_value()) {
        require_matrix(input.active, operation, "the input");
        if (input.active.shape()[1] == 0) {
            fail(ErrorCode::invalid_argument, "{}: the input has no channels", operation);
        }
        require_features(input, rules.input(), input.active.shape()[1], "the input");
    }

    [[nodiscard]] Runtime& runtime() const { return runtime_of(context_); }
    [[nodiscard]] bool has_ground() const { return has_ground_; }

    void require(const Array& array, const Shape& shape, std::string_view name) const {
        require_same_context(context_, context_of(array), operation_);
        if (array.type() == DataType::float32 && array.shape() == shape) return;
        fail(ErrorCode::invalid_argument, "{}: {} must be float32 {}, not {} {}", operation_, name, shape,
             name_of(array.type()), array.shape());
    }

    void require_features(const SparseFeatures& features, const Sites& sites, std::size_t channels,
                          std::string_view name) const {
        require(features.active, {sites.size(), channels}, name);
        if (features.ground.has_value() != has_ground_) {
            fail(ErrorCode::invalid_argument,
                 "{}: {} must have a ground state if and only if the input has one", operation_, name);
        }
        if (has_ground_) require(*features.ground, {channels}, fmt::format("the ground state of {}", name));
    }

    /// Returns their number of outputs.
    [[nodiscard]] std::size_t require_weights(const Array& weights, std::size_t inputs) const {
        const Shape& shape = weights.shape();
        if (shape.size() != 3 || shape[2] == 0) {
            fail(ErrorCode::invalid_argument, "{}: the weights must be [{}, {}, outputs], not {}", operation_,
                 rules_.taps(), inputs, shape);
        }
        require(weights, {rules_.taps(), inputs, shape[2]}, "the weights");
        return shape[2];
    }

    [[nodiscard]] Matrix blank(const Sites& sites, std::size_t channels) const {
        return scratch_matrix(runtime(), sites.size() + (has_ground_ ? 1 : 0), channels);
    }

    [[nodiscard]] Matrix load(const SparseFeatures& features, const Sites& sites) const {
        Matrix active = matrix_of(features.active);
        // On a CPU an adopted buffer may be unaligned, which the kernels of one lane do not allow for.
        const bool is_readable = runtime().tuning().lanes > 1 || runtime().device().kind() != DeviceKind::cpu;
        if (is_readable && !has_ground_ && active.columns % strip == 0) return active;
        Matrix all = blank(sites, active.columns);
        copy(runtime(), active, all.row_range(0, active.rows));
        if (has_ground_) copy(runtime(), matrix_of(*features.ground), nn::ground_row(all));
        return all;
    }

    [[nodiscard]] Array array(Matrix values, const Shape& shape) const {
        if (values.offset > 0 || values.stride > values.columns) {
            const Matrix packed = dense_matrix(runtime().scratch(byte_size(DataType::float32, shape)),
                                               values.rows, values.columns);
            copy(runtime(), values, packed);
            values = packed;
        }
        return make_array({context_, DataType::float32, shape, values.buffer});
    }

    [[nodiscard]] SparseFeatures features(const Matrix& all) const {
        if (!has_ground_) return {array(all, {all.rows, all.columns})};
        return {array(nn::site_rows(all), {all.rows - 1, all.columns}),
                array(nn::ground_row(all), {all.columns})};
    }

private:
    const RuleBook& rules_;
    Context context_;
    std::string_view operation_;
    bool has_ground_;
};

}  // namespace

SparseFeatures convolve(const RuleBook& rules, const SparseFeatures& input, const Array& weights,
                        const ConvolutionOptions& options) {
    const Call call(rules, input, "convolve");
    const std::size_t outputs = call.require_weights(weights, input.active.shape()[1]);
    if (options.bias) call.require(*options.bias, {outputs}, "the bias");
    return call.runtime().stage("convolution", [&] {
        const Matrix out = call.blank(rules.output(), outputs);
        nn::convolve(call.runtime(), {rules, call.has_ground(), options.method, options.backend},
                     call.load(input, rules.input()), {matrix_of(weights), rules.taps(), false}, out,
                     {options.bias ? matrix_of(*options.bias) : Matrix{}});
        return call.features(out);
    });
}

ConvolutionGradients convolve_backward(const RuleBook& rules, const SparseFeatures& input,
                                       const Array& weights, const SparseFeatures& gradient,
                                       const ConvolutionOptions& options) {
    const Call call(rules, input, "convolve_backward");
    const std::size_t inputs = input.active.shape()[1];
    const std::size_t outputs = call.require_weights(weights, inputs);
    call.require_features(gradient, rules.output(), outputs, "the gradient");
    Runtime& runtime = call.runtime();
    return runtime.stage("convolution", [&] {
        const Matrix out_gradient = call.load(gradient, rules.output());
        const Matrix of_input = call.blank(rules.input(), inputs);
        const Matrix of_weights = scratch_matrix(runtime, rules.taps() * inputs, outputs);
        const Matrix of_bias = scratch_matrix(runtime, 1, outputs);
        nn::convolve_backward(runtime, {rules, call.has_ground(), options.method, options.backend},
                              call.load(input, rules.input()), matrix_of(weights), out_gradient, of_input,
                              of_weights);
        nn::sum_rows(runtime, out_gradient, of_bias);
        return ConvolutionGradients{call.features(of_input), call.array(of_weights, weights.shape()),
                                    call.array(of_bias, {outputs})};
    });
}

SparseFeatures max_pool(const RuleBook& rules, const SparseFeatures& input) {
    const Call call(rules, input, "max_pool");
    return call.runtime().stage("pooling", [&] {
        const Matrix out = call.blank(rules.output(), input.active.shape()[1]);
        nn::max_pool(call.runtime(), rules, call.has_ground(), call.load(input, rules.input()), out);
        return call.features(out);
    });
}

SparseFeatures max_pool_backward(const RuleBook& rules, const SparseFeatures& input,
                                 const SparseFeatures& gradient) {
    const Call call(rules, input, "max_pool_backward");
    const std::size_t channels = input.active.shape()[1];
    call.require_features(gradient, rules.output(), channels, "the gradient");
    return call.runtime().stage("pooling", [&] {
        Buffer winners;
        nn::max_pool(call.runtime(), rules, call.has_ground(), call.load(input, rules.input()),
                     call.blank(rules.output(), channels), &winners);
        const Matrix of_input = call.blank(rules.input(), channels);
        nn::max_pool_backward(call.runtime(), rules, call.has_ground(), winners,
                              call.load(gradient, rules.output()), of_input);
        return call.features(of_input);
    });
}

}  // namespace pointcl
