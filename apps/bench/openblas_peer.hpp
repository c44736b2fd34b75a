#pragma once

#include <optional>

#include "bench.hpp"

namespace bench {

/// The product of [m, k] and [k, n].
struct ProductShape {
    int m = 0;
    int k = 0;
    int n = 0;
};

/// It is loaded on request and not linked, since it starts its threads and picks its kernels as it loads.
class OpenBlas {
public:
    /// Nothing if the user wants no peers, or the build found none. It notes its version, kernels and
    /// threads.
    static std::optional<OpenBlas> for_bench(const Bench& bench);

    /// All in C order. A transposed `right` is stored as [n, k].
    void multiply(const ProductShape& shape, const float* left, const float* right, bool is_transposed,
                  float* product) const;

private:
    using Sgemm = void(int, int, int, int, int, int, float, const float*, int, const float*, int, float,
                       float*, int);

    Sgemm* sgemm_ = nullptr;
};

}  // namespace bench
