#include "nn/run/rows.hpp"

#include "core/fail.hpp"

namespace pointcl::nn {
namespace {

constexpr std::string_view kernel_file = "nn/run/rows.cl";

/// Far beyond any normalised input, and short of where squared distances overflow.
constexpr float largest_input = 1e15F;

}  // namespace

std::optional<std::size_t> first_row_beyond(Runtime& runtime, const Matrix& values, float limit) {
    const Buffer found = runtime.upload(std::vector{UINT32_MAX});
    launch_strips(runtime, {"nn/rows.cl"}, "find_beyond", values,
                  arguments(values, values.rows, values.columns, limit, found));
    const std::uint32_t row = runtime.download<std::uint32_t>(found, 1).front();
    return row == UINT32_MAX ? std::nullopt : std::optional<std::size_t>(row);
}

void require_finite(Runtime& runtime, const Matrix& input, std::string_view operation) {
    if (const auto row = first_row_beyond(runtime, input, largest_input)) {
        fail(ErrorCode::invalid_argument, "{}: row {} of the input holds NaN, infinity or a value beyond {}",
             operation, *row, largest_input);
    }
}

void launch_blocks(Runtime& runtime, std::string_view file, std::string_view kernel, const Matrix& shape,
                   const std::vector<KernelArgument>& others, std::size_t block_rows) {
    if (block_rows == 0) block_rows = runtime.tuning().run_length / 128;
    std::vector<KernelArgument> all = arguments(shape.rows, shape.columns, block_rows);
    all.insert(all.end(), others.begin(), others.end());
    runtime.launch(runtime.kernel({file}, kernel, runtime.tuning().search_group),
                   divide_up(shape.rows, block_rows) * divide_up(shape.columns, strip), all);
}

void normalise_rows(Runtime& runtime, const Matrix& in, const Matrix& normal, const Matrix& residual,
                    float negative_slope, const Matrix& out) {
    launch_blocks(runtime, kernel_file, "normalise_rows", out,
                  arguments(in, normal, residual, negative_slope, out));
}

void pick_rows(Runtime& runtime, const Matrix& in, const Buffer& picks, const Matrix& out) {
    launch_blocks(runtime, kernel_file, "pick_rows", out, arguments(in, picks, out));
}

}  // namespace pointcl::nn
