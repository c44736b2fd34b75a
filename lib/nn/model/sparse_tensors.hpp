#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "nn/graph/graph.hpp"
#include "nn/model/checkpoint.hpp"

/// How each library names and orders the tensors of a sparse layer. See docs/sparse-models.md.
namespace pointcl::nn {

enum class Layout { pointcl, spconv, spconv_2_0, spconv_1, minkowski, torch };

inline const std::vector<std::string_view> layout_names{"pointcl",  "spconv",    "spconv-2.0",
                                                        "spconv-1", "minkowski", "torch"};

/// A convolution's tensors in a file.
class StoredConvolution {
public:
    /// `is_linear`: its filter is one site, with stride 1. `size` has a value for each axis.
    StoredConvolution(Checkpoint& checkpoint, Layout layout, const std::string& module, PerAxis size,
                      bool is_linear, std::size_t inputs);

    /// As the weight's shape has it. Throws if the weight is missing or has other axes.
    [[nodiscard]] std::size_t outputs() const;

    /// Fills a layer's weights and bias. Its filter may be larger than the stored one, which then takes its
    /// last taps on each axis.
    void read(SparseGraph::Layer& layer, const PerAxis& size, std::size_t taps) const;

private:
    enum class Axis { outputs, inputs, each_side, all_taps };

    [[nodiscard]] std::vector<std::size_t> shape(std::size_t outputs, std::size_t taps) const;
    [[nodiscard]] std::size_t stored_taps() const;

    Checkpoint& checkpoint_;
    Layout layout_;
    std::string module_;
    std::string weight_;
    PerAxis size_;
    bool is_linear_;
    std::size_t inputs_;
    std::vector<Axis> axes_;
};

/// Into a layer that has its name and width.
void read_batch_norm(Checkpoint& checkpoint, SparseGraph::Layer& layer);

}  // namespace pointcl::nn
