#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "primitives/matrix.hpp"

/// What networks do to rows outside their products. Call these inside a stage.
namespace pointcl::nn {

/// The first row that holds NaN or a value beyond the limit.
std::optional<std::size_t> first_row_beyond(Runtime& runtime, const Matrix& values, float limit);

/// Throws unless a network can take these values.
void require_finite(Runtime& runtime, const Matrix& input, std::string_view operation);

/// Launches a kernel that starts with the BLOCKS of blocks.cl, over matrices that are as large as `shape`.
/// Without `block_rows` the blocks suit a kernel that sums nothing.
void launch_blocks(Runtime& runtime, std::string_view file, std::string_view kernel, const Matrix& shape,
                   const std::vector<KernelArgument>& others, std::size_t block_rows = 0);

/// Normalises, adds and activates. `normal` is none, or has rows of means, scales and shifts; `residual` may
/// be none too.
void normalise_rows(Runtime& runtime, const Matrix& in, const Matrix& normal, const Matrix& residual,
                    float negative_slope, const Matrix& out);

/// The rows that int32 `picks` name; -1 gives zeros.
void pick_rows(Runtime& runtime, const Matrix& in, const Buffer& picks, const Matrix& out);

}  // namespace pointcl::nn
