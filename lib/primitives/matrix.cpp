#include "primitives/matrix.hpp"

#include <cstdint>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "runtime/array.hpp"

namespace pointcl {
namespace {

constexpr std::string_view kernel_file = "primitives/matrix.cl";

/// Kernels take offsets as 32 bits.
void require_addressable(std::size_t rows, std::size_t stride) {
    if (byte_size(DataType::uint8, {rows, stride}) > UINT32_MAX) {
        fail(ErrorCode::out_of_memory, "a matrix of {} x {} has more than the limit of {} values", rows,
             stride, UINT32_MAX);
    }
}

}  // namespace

Matrix dense_matrix(Buffer buffer, std::size_t rows, std::size_t columns) {
    require_addressable(rows, columns);
    return {std::move(buffer), rows, columns, columns};
}

Matrix scratch_matrix(Runtime& runtime, std::size_t rows, std::size_t columns) {
    const std::size_t stride = round_up(columns, strip);
    require_addressable(rows, stride);
    return {runtime.scratch(rows * stride * sizeof(float)), rows, columns, stride};
}

void require_matrix(const Array& array, std::string_view operation, std::string_view name) {
    if (array.type() != DataType::float32 || array.shape().size() != 2) {
        fail(ErrorCode::invalid_argument, "{}: {} must be float32 with two axes, not {} {}", operation, name,
             name_of(array.type()), array.shape());
    }
    require_int32_rows(array.shape()[0], operation);
}

Matrix matrix_of(const Array& array) {
    const Shape& shape = array.shape();
    const std::size_t rows = byte_size(DataType::uint8, {shape.begin(), shape.end() - 1});
    return dense_matrix(device_buffer(array), rows, shape.back());
}

void require_loop_steps(const Runtime& runtime, std::size_t steps, std::string_view operation) {
    if (runtime.quirks().cuts_long_loops && steps > 60'000) {
        fail(ErrorCode::unsupported,
             "{}: {} cuts long loops short, and this input is too large for it: choose another device",
             operation, runtime.device().name());
    }
}

void launch_strips(Runtime& runtime, const Program& program, std::string_view kernel, const Matrix& out,
                   const std::vector<KernelArgument>& arguments) {
    runtime.launch(runtime.kernel(program, kernel), out.rows * divide_up(out.columns, strip), arguments);
}

void copy(Runtime& runtime, const Matrix& in, const Matrix& out, const Epilogue& epilogue) {
    const std::size_t run_rows = out.rows / std::max<std::size_t>(epilogue.bias.rows, 1);
    launch_strips(
        runtime, {kernel_file}, "copy_matrix", out,
        arguments(in, out.rows, out.columns, epilogue.bias, run_rows, epilogue.negative_slope, out));
}

void pool(Runtime& runtime, const Matrix& in, Pooling pooling, const Matrix& out) {
    // Long runs go in rounds, which keeps a GPU busy.
    constexpr std::size_t block_rows = 128;
    Matrix rest = in;
    std::size_t run_rows = in.rows / out.rows;
    float weight = pooling == Pooling::mean ? 1 / static_cast<float>(run_rows) : 0;
    do {
        const std::size_t blocks = divide_up(run_rows, block_rows);
        const Matrix next = blocks == 1 ? out : scratch_matrix(runtime, out.rows * blocks, out.columns);
        launch_strips(runtime, {kernel_file}, "pool_rows", next,
                      arguments(rest, run_rows, block_rows, weight, next.rows, next.columns, next));
        rest = next;
        run_rows = blocks;
        if (pooling == Pooling::mean) weight = 1;
    } while (run_rows > 1);
}

}  // namespace pointcl
