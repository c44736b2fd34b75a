#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nn/model/layers.hpp"
#include "primitives/gemm.hpp"

/// Dense layers on the device.
namespace pointcl::nn {

/// The linear map of some of a layer's inputs, with no bias and no activation.
Dense part_of(const Dense& dense, std::size_t first, std::size_t count);

/// Adds `factor` times the weights of `other` to those of the first inputs.
void add_weights(Dense& dense, const Dense& other, float factor = 1);

struct Layer {
    Factor weights;
    Epilogue epilogue;

    [[nodiscard]] std::size_t outputs() const { return weights.columns; }
};

using Layers = std::vector<Layer>;

/// Brings layers to the device.
struct Loader {
    Runtime& runtime;
    GemmBackend backend;

    [[nodiscard]] Layer layer(const Dense& dense) const;
    [[nodiscard]] Layers layers(std::span<const Dense> mlp) const;
    [[nodiscard]] Factor weights(const Dense& dense, std::size_t first, std::size_t count) const;
    [[nodiscard]] Epilogue epilogue(const Dense& dense) const;
};

/// A product in scratch memory.
Matrix product(Runtime& runtime, const Matrix& in, const Factor& weights, const Epilogue& epilogue = {});

/// With no layers it gives `in`.
Matrix apply(Runtime& runtime, Matrix in, std::span<const Layer> layers);

/// If `out` has fewer rows than `in`, each is the maximum over a run.
void apply(Runtime& runtime, const Matrix& in, std::span<const Layer> layers, const Matrix& out);

}  // namespace pointcl::nn
