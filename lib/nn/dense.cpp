#include "nn/dense.hpp"

#include <algorithm>

namespace pointcl::nn {

Dense part_of(const Dense& dense, std::size_t first, std::size_t count) {
    Dense part{count, dense.outputs};
    for (std::size_t output = 0; output < dense.outputs; ++output) {
        const auto row = std::span(dense.weights).subspan(output * dense.inputs + first, count);
        part.weights.insert(part.weights.end(), row.begin(), row.end());
    }
    return part;
}

void add_weights(Dense& dense, const Dense& other, float factor) {
    for (std::size_t output = 0; output < dense.outputs; ++output) {
        for (std::size_t input = 0; input < other.inputs; ++input) {
            dense.weights[output * dense.inputs + input] +=
                factor * other.weights[output * other.inputs + input];
        }
    }
}

Layer Loader::layer(const Dense& dense) const {
    const Matrix values = dense_matrix(runtime.upload(dense.weights), dense.outputs, dense.inputs);
    return {make_factor(runtime, values, {.backend = backend, .is_transposed = true, .is_lasting = true}),
            epilogue(dense)};
}

Layers Loader::layers(std::span<const Dense> mlp) const {
    Layers all;
    for (const Dense& dense : mlp) all.push_back(layer(dense));
    return all;
}

Factor Loader::weights(const Dense& dense, std::size_t first, std::size_t count) const {
    return layer(part_of(dense, first, count)).weights;
}

Epilogue Loader::epilogue(const Dense& dense) const {
    return {dense_matrix(runtime.upload(dense.bias), dense.bias.empty() ? 0 : 1, dense.outputs),
            dense.negative_slope};
}

Matrix product(Runtime& runtime, const Matrix& in, const Factor& weights, const Epilogue& epilogue) {
    Matrix out = scratch_matrix(runtime, in.rows, weights.columns);
    multiply(runtime, in, weights, out, epilogue);
    return out;
}

Matrix apply(Runtime& runtime, Matrix in, std::span<const Layer> layers) {
    for (const Layer& layer : layers) in = product(runtime, in, layer.weights, layer.epilogue);
    return in;
}

void apply(Runtime& runtime, const Matrix& in, std::span<const Layer> layers, const Matrix& out) {
    if (layers.empty()) return pool(runtime, in, Pooling::maximum, out);
    multiply(runtime, nn::apply(runtime, in, layers.first(layers.size() - 1)), layers.back().weights, out,
             layers.back().epilogue);
}

}  // namespace pointcl::nn
