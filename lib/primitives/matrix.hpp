#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include <pointcl/array.hpp>

#include "runtime/runtime.hpp"

namespace pointcl {

/// Kernels take this many columns at a time.
inline constexpr std::size_t strip = 16;

/// Rows of floats in a buffer.
struct Matrix {
    Buffer buffer;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::size_t stride = 0;
    std::size_t offset = 0;

    [[nodiscard]] Matrix row_range(std::size_t first, std::size_t count) const {
        return {buffer, count, columns, stride, offset + first * stride};
    }
    [[nodiscard]] Matrix column_range(std::size_t first, std::size_t count) const {
        return {buffer, rows, count, stride, offset + first};
    }
};

/// A matrix without gaps between its rows.
Matrix dense_matrix(Buffer buffer, std::size_t rows, std::size_t columns);

/// In scratch memory, with each row starting on a strip.
Matrix scratch_matrix(Runtime& runtime, std::size_t rows, std::size_t columns);

/// Throws unless the array is float32 with two axes.
void require_matrix(const Array& array, std::string_view operation, std::string_view name);

/// An array whose last axis is the columns. Call it inside a stage.
Matrix matrix_of(const Array& array);

/// Throws if the driver would end a work-item's loops before that many steps.
void require_loop_steps(const Runtime& runtime, std::size_t steps, std::string_view operation);

/// Kernel arguments, in which a Matrix stands for the three of MATRIX in strips.cl.
template <class... Values>
std::vector<KernelArgument> arguments(const Values&... values) {
    std::vector<KernelArgument> all;
    const auto append = [&]<class Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, Matrix>) {
            all.emplace_back(value.buffer);
            all.emplace_back(value.offset);
            all.emplace_back(value.stride);
        } else {
            all.emplace_back(value);
        }
    };
    (append(values), ...);
    return all;
}

/// Launches a kernel that has a work-item for each strip of `out`.
void launch_strips(Runtime& runtime, const Program& program, std::string_view kernel, const Matrix& out,
                   const std::vector<KernelArgument>& arguments);

/// What follows a product, or goes with a copy.
struct Epilogue {
    Matrix bias;  ///< None, or a row for each of equally long runs of rows.
    float negative_slope = 1;
};

/// `in` may be `out`. One without a buffer stands for zeros.
void copy(Runtime& runtime, const Matrix& in, const Matrix& out, const Epilogue& epilogue = {});

enum class Pooling { maximum, mean };

/// Each row of `out` sums up a run of in.rows / out.rows rows.
void pool(Runtime& runtime, const Matrix& in, Pooling pooling, const Matrix& out);

}  // namespace pointcl
