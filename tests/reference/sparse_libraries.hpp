#pragma once

#include <array>
#include <map>
#include <vector>

#include "reference/checkpoints.hpp"

/// The layers of spconv and MinkowskiEngine, site by site, on tensors as those libraries store them.
namespace reference {

using Site = std::array<int, 3>;

struct SparseTensor {
    std::map<Site, std::vector<double>> rows;
    Site size = {};  ///< spconv's spatial shape.
    int stride = 1;  ///< MinkowskiEngine's: its sites stay in the units of the input.
};

struct SpconvFilter {
    Site size = {3, 3, 3};
    Site stride = {1, 1, 1};
    Site padding = {};
    int dilation = 1;
    bool is_submanifold = false;
};

/// Version 2.2 and later.
SparseTensor spconv_convolution(const SparseTensor& input, const Tensor& weight, const SpconvFilter& filter);

/// Back to the sites of `target`, which the filter read.
SparseTensor spconv_inverse(const SparseTensor& input, const SparseTensor& target, const Tensor& weight,
                            const SpconvFilter& filter);

SparseTensor minkowski_convolution(const SparseTensor& input, const Tensor& kernel, int size, int stride = 1,
                                   int dilation = 1);
SparseTensor minkowski_transposed(const SparseTensor& input, const SparseTensor& target, const Tensor& kernel,
                                  int size);
SparseTensor minkowski_max_pool(const SparseTensor& input, int size, int stride);

SparseTensor torch_linear(SparseTensor input, const Tensor& weight);
SparseTensor with_bias(SparseTensor input, const Tensor& bias);
SparseTensor batch_normed(SparseTensor input, const Tensors& tensors, const std::string& module, double eps);
SparseTensor rectified(SparseTensor input, double negative_slope = 0);
SparseTensor summed(SparseTensor first, const SparseTensor& second);
SparseTensor joined(SparseTensor first, const SparseTensor& second);

}  // namespace reference
