#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

/// Networks on a lattice, computed densely: every site of every grid, with no rule book and no ground state.
namespace reference {

struct LatticeLayer {
    enum class Kind { convolution, submanifold, inverse, max_pool, batch_norm, activation, add, join };

    std::string name;
    Kind kind = Kind::convolution;
    std::size_t channels = 0;
    int size = 1;
    int stride = 1;
    int padding = 0;
    std::vector<std::string> inputs;  ///< Names of layers, or "input". By default the layer before.
    bool floored = false;             ///< The active sites are the input's, divided by the stride.
    std::string undoes;               ///< The convolution that an inverse one runs backwards.
    double slope = 0;
    /// Of fractional pooling, in place of a stride: where each region starts, on each axis.
    std::vector<std::vector<int>> starts;
    /// "weight" ([taps, inputs, outputs], or a batch norm's scale), "bias", "running_mean", "running_var".
    std::map<std::string, std::vector<double>> tensors;
};

struct LatticeNetwork {
    std::size_t dimensions = 3;
    bool tetrahedral = false;
    int size = 0;  ///< Of the input's grid, on each axis.
    std::size_t input_channels = 1;
    /// Inactive sites hold what the layers give there. Otherwise they hold zeros, and pooling skips them.
    bool is_dense = false;
    bool classifies = false;  ///< The output is each cloud's one site, and not its input sites.
    std::vector<LatticeLayer> layers;
};

struct LatticeCloud {
    std::vector<std::vector<int>> sites;
    std::vector<double> features;  ///< [sites, channels]
};

struct LatticeResult {
    std::vector<double> output;
    /// In training, by batch norm: the mean and the unbiased variance of the active sites.
    std::map<std::string, std::vector<double>> means;
    std::map<std::string, std::vector<double>> variances;
};

/// The coordinates of a grid or a filter of that size, in C order.
std::vector<std::vector<int>> lattice_sites(const LatticeNetwork& network, int size);

/// In training, batch norms with two active sites or more take their statistics.
LatticeResult evaluate(const LatticeNetwork& network, const std::vector<LatticeCloud>& clouds,
                       bool training = false);

/// The classes are the last columns of `output`, and each has a weight. A label of -1 counts for nothing.
double cross_entropy(const std::vector<double>& output, const std::vector<int>& labels,
                     const std::vector<double>& class_weights, double smoothing);

}  // namespace reference
