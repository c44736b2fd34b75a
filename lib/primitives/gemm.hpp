#pragma once

#include <pointcl/gemm.hpp>

#include "primitives/matrix.hpp"

namespace pointcl {

GemmBackend choose_backend(const Runtime& runtime, GemmBackend wish);

/// How many pieces of work, of that many multiplications each, any device does in a moment.
std::size_t blocks_in_first_launch(std::size_t products);

/// The right side of products, laid out for a back end.
struct Factor {
    GemmBackend backend = GemmBackend::tiled;
    std::size_t depth = 0;
    std::size_t columns = 0;
    Matrix values;  ///< For `tiled`, its buffer holds the panels of tile.cl.
    bool is_transposed = false;
};

/// From [depth, columns], or if transposed from [columns, depth]. A lasting factor takes no scratch memory.
struct FactorOptions {
    GemmBackend backend = GemmBackend::automatic;
    bool is_transposed = false;
    bool is_lasting = false;
};

Factor make_factor(Runtime& runtime, const Matrix& values, const FactorOptions& options);

/// If `out` has fewer rows than `left`, each is the maximum over a run, and the bias has at most one row.
void multiply(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out,
              const Epilogue& epilogue = {});

/// Before 1.6.3, CLBlast gives wrong products on devices that it tunes with GEMMK = 1 and oblong tiles.
bool clblast_is_sound(const Runtime& runtime);

/// The bare product, by CLBlast. No side may be empty.
void clblast_multiply(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out);

}  // namespace pointcl
