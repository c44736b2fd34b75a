#include "nn/run/sparse_network.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "nn/run/in_passes.hpp"
#include "nn/run/rows.hpp"
#include "runtime/array.hpp"

namespace pointcl::nn {
namespace {

double scale_of(const SparseGraph::Layer& norm, std::size_t channel) {
    return norm.weights[channel] / std::sqrt(static_cast<double>(norm.variance[channel]) + norm.eps);
}

Matrix upload_normal(Runtime& runtime, const SparseGraph::Layer& norm) {
    const std::size_t stride = round_up(norm.channels, strip);
    std::vector<float> table(3 * stride);
    for (std::size_t channel = 0; channel < norm.channels; ++channel) {
        table[channel] = norm.mean[channel];
        table[stride + channel] = static_cast<float>(scale_of(norm, channel));
        table[2 * stride + channel] = norm.bias[channel];
    }
    return {runtime.upload(table), 3, norm.channels, stride};
}

void fold(const SparseGraph::Layer& norm, SparseGraph::Layer& convolution) {
    convolution.bias.resize(norm.channels);
    std::vector<double> scales(norm.channels);
    for (std::size_t channel = 0; channel < norm.channels; ++channel) {
        scales[channel] = scale_of(norm, channel);
        const double centred = static_cast<double>(convolution.bias[channel]) - norm.mean[channel];
        convolution.bias[channel] = static_cast<float>(centred * scales[channel] + norm.bias[channel]);
    }
    for (auto weight = convolution.weights.begin(); weight != convolution.weights.end();) {
        for (const double scale : scales) {
            // A dead channel's tiny scale can make its weights subnormal, which is very slow on a CPU.
            const auto folded = static_cast<float>(*weight * scale);
            *weight++ = std::fpclassify(folded) == FP_SUBNORMAL ? 0 : folded;
        }
    }
}

StepWeights upload_weights(Runtime& runtime, const Plan& plan, const Step& step) {
    SparseGraph::Layer layer = plan.layer(step);
    if (!convolves(layer)) return {.normal = step.norm ? upload_normal(runtime, layer) : Matrix{}};
    if (step.norm) fold(plan.graph().layers[*step.norm], layer);
    const auto upload = [&](const std::vector<float>& values) {
        return dense_matrix(runtime.upload(values), values.size() / layer.channels, layer.channels);
    };
    return {ConvolutionWeights(upload(layer.weights), plan.taps(layer), true), upload(layer.bias)};
}

/// `count` of the clouds, as a batch of their own.
Sites some_clouds(const Context& context, const Sites& sites, std::size_t first, std::size_t count) {
    const auto bounds = std::span(sites.offsets()).subspan(first, count + 1);
    Offsets offsets;
    for (const std::int64_t offset : bounds) offsets.push_back(offset - bounds.front());
    const Shape shape{static_cast<std::size_t>(offsets.back()), sites.grid().dimensions};
    const auto coordinates =
        runtime_of(context).download<std::int32_t>(device_buffer(sites.coordinates()), shape[0] * shape[1],
                                                   static_cast<std::size_t>(bounds.front()) * shape[1]);
    return Sites(Array::upload(context, coordinates, shape), sites.grid(), offsets);
}

}  // namespace

SparseNetwork::SparseNetwork(const Context& context, const Model& model, const NetworkOptions& options)
    : setup_(context, model, options, "infer"), weights_(setup_.plan.output() + 1) {
    for (const Step& step : setup_.plan.steps())
        weights_[step.result] = upload_weights(runtime_of(context), setup_.plan, step);
}

Array SparseNetwork::infer(const Sites& sites, const Array& features, std::uint64_t seed) const {
    setup_.require_input(sites, features);
    const Plan& plan = setup_.plan;
    const bool classifies = plan.model().info().task == Task::classification;
    const Shape shape{classifies ? sites.offsets().size() - 1 : sites.size(), plan.channels(plan.output())};
    Runtime& runtime = runtime_of(setup_.context);
    return runtime.stage("infer", [&] {
        const Buffer buffer = runtime.allocate(byte_size(DataType::float32, shape));
        Array output = make_array({setup_.context, DataType::float32, shape, buffer});
        if (output.size() == 0) return output;
        const Matrix input = matrix_of(features);
        require_finite(runtime, input, setup_.operation);
        run_in_passes(sites, input, seed, matrix_of(output));
        runtime.report(1);
        return output;
    });
}

void SparseNetwork::run_in_passes(const Sites& sites, const Matrix& features, std::uint64_t seed,
                                  const Matrix& output) const {
    const bool classifies = setup_.plan.model().info().task == Task::classification;
    const std::size_t clouds = sites.offsets().size() - 1;
    const auto run_some = [&](std::size_t first, std::size_t count) {
        const Sites some = some_clouds(setup_.context, sites, first, count);
        const auto row = static_cast<std::size_t>(sites.offsets()[first]);
        run(some, features.row_range(row, some.size()), seed,
            classifies ? output.row_range(first, count) : output.row_range(row, some.size()));
    };
    in_passes(clouds, clouds, [&](std::size_t first, std::size_t count) {
        if (count == clouds) return run(sites, features, seed, output);
        runtime_of(setup_.context).step(static_cast<double>(first) / static_cast<double>(clouds), [&] {
            run_some(first, count);
        });
    });
}

void SparseNetwork::run(const Sites& sites, const Matrix& features, std::uint64_t seed,
                        const Matrix& output) const {
    Runtime& runtime = runtime_of(setup_.context);
    SparsePass pass(setup_, sites, features, seed);
    runtime.stage("layers", [&] {
        pass.walk(false, [&](const Step& step) {
            pass.run(step, weights_[step.result]);
            for (const std::size_t value : step.last_uses) pass.release(value);
        });
        copy(runtime, pass.value(setup_.plan.output()), output);
    });
}

}  // namespace pointcl::nn
