#pragma once

#include <cstddef>
#include <vector>

#include "nn/sliced/growing_lattice.hpp"
#include "nn/sparse/pairs.hpp"

namespace pointcl::nn {

/// The rows of a layer's result that one slice lets it compute.
struct RowRange {
    const SparseGraph::Layer* layer = nullptr;
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// The lists of pairs for each range, or none if its layer reads no rule book. They go to the device
/// together, since an upload waits for all kernels. Call it inside a stage.
std::vector<PairLists> upload_pairs(Runtime& runtime, const GrowingLattice& lattice,
                                    const std::vector<RowRange>& ranges);

}  // namespace pointcl::nn
