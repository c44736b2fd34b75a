#pragma once

#include <functional>

#include <pointcl/batch.hpp>
#include <pointcl/network.hpp>

#include "nn/dense.hpp"

namespace pointcl::nn {

/// Equally large clouds on their way through a network.
struct Pass {
    Context context;
    std::size_t clouds = 0;
    Matrix input;
    Matrix categories;  ///< A part segmenter's: a one-hot row for each cloud.
    Matrix output;

    [[nodiscard]] Offsets offsets() const;
    /// Three columns as points.
    [[nodiscard]] Batch batch_of(const Matrix& positions) const;
};

using Forward = std::function<void(const Pass&)>;

struct ForwardOptions {
    const ModelInfo& info;
    std::vector<Approximation> approximations;  ///< One for each layer.
    SearchMethod method;
};

Forward load(const Loader& loader, const PointNet2Layers& layers, const ForwardOptions& options);
Forward load(const Loader& loader, const DgcnnLayers& layers, const ForwardOptions& options);

}  // namespace pointcl::nn
