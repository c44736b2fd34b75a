#pragma once

#include <optional>
#include <string>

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
    /// Nothing if the build found none.
    static std::optional<OpenBlas> load(unsigned threads);

    /// Its version, kernels and threads.
    [[nodiscard]] const std::string& description() const { return description_; }

    /// All in C order. A transposed `right` is stored as [n, k].
    void multiply(const ProductShape& shape, const float* left, const float* right, bool is_transposed,
                  float* product) const;

private:
    using Sgemm = void(int, int, int, int, int, int, float, const float*, int, const float*, int, float,
                       float*, int);

    Sgemm* sgemm_ = nullptr;
    std::string description_;
};

}  // namespace bench
