#include "primitives/gemm.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "runtime/array.hpp"
#include "runtime/paced_launches.hpp"

namespace pointcl {
namespace {

constexpr std::string_view kernel_file = "primitives/gemm.cl";
constexpr std::size_t tile_rows = 6;
constexpr std::size_t tile_columns = 4 * strip;

/// What one work-item multiplies.
struct BlockShape {
    std::size_t rows;
    std::size_t columns;
};

/// On a CPU a block's panels stay in the second cache, and its rows share each of them.
BlockShape block_shape(const Runtime& runtime, std::size_t rows, const Factor& right) {
    if (runtime.tuning().lanes == 1) return {tile_rows, strip};
    constexpr std::size_t block_rows = 16 * tile_rows;
    constexpr std::size_t cached_values = 1 << 16;
    constexpr std::size_t enough_blocks = 32;
    const std::size_t wanted_across = divide_up(enough_blocks, divide_up(rows, block_rows));
    const std::size_t columns = std::min(cached_values / right.depth, right.columns / wanted_across);
    return {block_rows, std::max(round_up(columns, tile_columns), tile_columns)};
}

void multiply_tiled(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out,
                    const Epilogue& epilogue) {
    const bool keeps_maximum = out.rows < left.rows;
    const std::size_t runs = keeps_maximum ? out.rows : std::max<std::size_t>(epilogue.bias.rows, 1);
    const std::size_t run_rows = left.rows / runs;
    const BlockShape block = block_shape(runtime, left.rows, right);
    const std::size_t tiles = divide_up(std::min(block.rows, run_rows), tile_rows) * block.columns / strip;
    require_loop_steps(runtime, tiles * (right.depth + 8 * strip), "gemm");
    const std::size_t down = runs * divide_up(run_rows, block.rows);
    const bool pools_blocks = keeps_maximum && down > runs;
    const Matrix result = pools_blocks ? scratch_matrix(runtime, down, out.columns) : out;
    Matrix bias = epilogue.bias;
    if (bias.rows == 1) bias.stride = 0;

    const Kernel kernel = runtime.kernel({kernel_file}, "multiply", runtime.tuning().search_group);
    const std::size_t blocks = down * divide_up(out.columns, block.columns);
    const std::size_t step = blocks_in_first_launch(block.rows * block.columns * right.depth);
    paced_launches(runtime, blocks, {step, blocks}, [&](std::size_t begin, std::size_t end) {
        runtime.launch(
            kernel, end - begin,
            arguments(begin, end, left, run_rows, block.rows, right.depth, right.values.buffer, right.columns,
                      block.columns, bias, epilogue.negative_slope, keeps_maximum, result));
    });
    if (pools_blocks) pool(runtime, result, Pooling::maximum, out);
}

/// The maximum comes first, since bias and activation keep the order of values.
void multiply_by_clblast(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out,
                         const Epilogue& epilogue) {
    const bool keeps_maximum = out.rows < left.rows;
    const Matrix product = keeps_maximum ? scratch_matrix(runtime, left.rows, out.columns) : out;
    clblast_multiply(runtime, left, right, product);
    if (keeps_maximum) pool(runtime, product, Pooling::maximum, out);
    if (epilogue.bias.rows > 0 || epilogue.negative_slope != 1) copy(runtime, out, out, epilogue);
}

void require_valid(const Array& left, const Array& right, const GemmOptions& options) {
    require_matrix(left, "gemm", "the left factor");
    require_matrix(right, "gemm", "the right factor");
    require_same_context(context_of(left), context_of(right), "gemm");
    if (left.shape()[1] != right.shape()[0]) {
        fail(ErrorCode::invalid_argument, "gemm: the shapes {} and {} do not fit", left.shape(),
             right.shape());
    }
    if (const std::optional<Array>& bias = options.bias) {
        require_same_context(context_of(left), context_of(*bias), "gemm");
        if (bias->type() != DataType::float32 || bias->shape() != Shape{right.shape()[1]}) {
            fail(ErrorCode::invalid_argument, "gemm: the bias must be float32 [{}], not {} {}",
                 right.shape()[1], name_of(bias->type()), bias->shape());
        }
    }
    if (!(options.negative_slope >= 0 && options.negative_slope <= 1)) {
        fail(ErrorCode::invalid_argument, "gemm: negative_slope must be from 0 to 1, not {}",
             options.negative_slope);
    }
    if (options.max_of_rows == 0 || left.shape()[0] % options.max_of_rows != 0) {
        fail(ErrorCode::invalid_argument, "gemm: max_of_rows is {}, which does not divide {} rows",
             options.max_of_rows, left.shape()[0]);
    }
}

}  // namespace

GemmBackend choose_backend(const Runtime& runtime, GemmBackend wish) {
    if (wish != GemmBackend::automatic) return wish;
    const bool is_gpu = runtime.device().kind() == DeviceKind::gpu && !runtime.quirks().emulator;
    const bool uses_clblast = runtime.tuning().uses_clblast.value_or(is_gpu) && clblast_is_sound(runtime);
    return uses_clblast ? GemmBackend::clblast : GemmBackend::tiled;
}

std::size_t blocks_in_first_launch(std::size_t products) {
    return divide_up(std::size_t{1} << 32, std::max<std::size_t>(products, 1));
}

Factor make_factor(Runtime& runtime, const Matrix& values, const FactorOptions& options) {
    Factor factor{choose_backend(runtime, options.backend), values.rows, values.columns, values,
                  options.is_transposed};
    if (factor.is_transposed) std::swap(factor.depth, factor.columns);
    if (factor.backend == GemmBackend::clblast) return factor;
    const std::size_t panels = divide_up(factor.columns, strip);
    const std::size_t bytes = panels * factor.depth * strip * sizeof(float);
    factor.values = {options.is_lasting ? runtime.allocate(bytes) : runtime.scratch(bytes)};
    runtime.launch(
        runtime.kernel({kernel_file}, "pack_panels"), panels * round_up(factor.depth, strip),
        arguments(values, factor.is_transposed, factor.depth, factor.columns, factor.values.buffer));
    return factor;
}

void multiply(Runtime& runtime, const Matrix& left, const Factor& right, const Matrix& out,
              const Epilogue& epilogue) {
    if (out.rows == 0 || out.columns == 0) return;
    if (right.depth == 0) {
        copy(runtime, {}, out, epilogue);
    } else if (right.backend == GemmBackend::tiled) {
        multiply_tiled(runtime, left, right, out, epilogue);
    } else {
        multiply_by_clblast(runtime, left, right, out, epilogue);
    }
}

Array gemm(const Array& left, const Array& right, const GemmOptions& options) {
    require_valid(left, right, options);
    const Context& context = context_of(left);
    Runtime& runtime = runtime_of(context);
    const Shape shape{left.shape()[0] / options.max_of_rows, right.shape()[1]};
    return runtime.stage("gemm", [&] {
        const Matrix out =
            dense_matrix(runtime.scratch(byte_size(DataType::float32, shape)), shape[0], shape[1]);
        multiply(runtime, matrix_of(left), make_factor(runtime, matrix_of(right), {options.backend}), out,
                 {options.bias ? matrix_of(*options.bias) : Matrix{}, options.negative_slope});
        return make_array({context, DataType::float32, shape, out.buffer});
    });
}

}  // namespace pointcl
