#pragma once

#include <cstddef>
#include <optional>

#include <pointcl/array.hpp>
#include <pointcl/export.hpp>

namespace pointcl {

enum class GemmBackend {
    automatic,  ///< The device's tuning, or else CLBlast on a GPU and `tiled` on a CPU.
    tiled,      ///< Our kernel, which holds a tile of the product in registers.
    clblast,
};

/// What follows the product, in this order.
struct GemmOptions {
    std::optional<Array> bias;  ///< float32 [N], added to every row.
    /// Negative values are multiplied by this: 0 is ReLU, and 1 changes nothing. From 0 to 1.
    float negative_slope = 1;
    std::size_t max_of_rows = 1;  ///< Each run of this many rows gives one, their maximum. It divides M.
    GemmBackend backend = GemmBackend::automatic;
};

/// The float32 product of [M, K] and [K, N].
POINTCL_API Array gemm(const Array& left, const Array& right, const GemmOptions& options = {});

}  // namespace pointcl
