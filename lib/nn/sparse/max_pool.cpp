#include <cstdint>

#include "nn/sparse/products.hpp"

namespace pointcl::nn {
namespace {

constexpr std::string_view kernel_file = "nn/sparse/max_pool.cl";

/// For the kernels that have a work-item for each span of strips of `out`.
void launch_spans(Runtime& runtime, std::string_view kernel, const Matrix& out,
                  const std::vector<KernelArgument>& arguments) {
    const std::size_t span = runtime.tuning().lanes > 1 ? 4 * strip : strip;
    runtime.launch(runtime.kernel({kernel_file}, kernel), out.rows * divide_up(out.columns, span), arguments);
}

}  // namespace

void max_pool(Runtime& runtime, const RuleBook& rules, bool has_ground, const Matrix& in, const Matrix& out,
              Buffer* winners) {
    const RuleTable& table = table_of(rules);
    if (winners) *winners = runtime.scratch(out.rows * round_up(out.columns, strip) * sizeof(std::uint16_t));
    launch_spans(runtime, "pool_maximum", out,
                 arguments(table.rows, table.outputs, table.taps, in, has_ground ? ground_row(in) : Matrix{},
                           winners ? *winners : Buffer{}, out.rows, out.columns, out));
}

void max_pool_backward(Runtime& runtime, const RuleBook& rules, bool has_ground, const Buffer& winners,
                       const Matrix& out_gradient, const Matrix& in_gradient) {
    const RuleBook inverse = rules.inverse();
    const RuleTable& table = table_of(inverse);
    const Matrix of_sites = in_gradient.row_range(0, table.outputs);
    launch_spans(
        runtime, "unpool", of_sites,
        arguments(table.rows, table.taps, winners, out_gradient, of_sites.rows, of_sites.columns, of_sites));
    if (!has_ground) return;

    constexpr std::size_t block_rows = 256;
    const Matrix parts = scratch_matrix(runtime, divide_up(out_gradient.rows, block_rows), of_sites.columns);
    runtime.launch(
        runtime.kernel({kernel_file}, "unpool_ground", runtime.tuning().search_group),
        parts.rows * divide_up(parts.columns, strip),
        arguments(winners, out_gradient, out_gradient.rows, block_rows, parts.rows, parts.columns, parts));
    sum_rows(runtime, parts, ground_row(in_gradient));
}

}  // namespace pointcl::nn
