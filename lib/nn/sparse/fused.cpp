// The products over lists of pairs: the convolution, and the gradient of its weights.

#include <algorithm>

#include "nn/sparse/products.hpp"
#include "runtime/paced_launches.hpp"

namespace pointcl::nn {
namespace {

/// As in tiles.cl.
constexpr std::size_t band_columns = 4 * strip;
constexpr std::size_t least_tile_rows = 4;
constexpr std::size_t team_spacing = 16;

/// A kernel of tiles.cl, whose first two arguments are a range of teams.
class TeamKernel {
public:
    TeamKernel(Runtime& runtime, std::string_view file, std::string_view name)
        : runtime_(runtime),
          kernel_(runtime.kernel({file}, name, runtime.tuning().search_group)),
          members_(runtime.tuning().lanes == 1 ? kernel_.group : 1) {}

    /// Throws if the driver cannot loop over `runs` products, of so many rows in all.
    void require_loops(std::size_t runs, std::size_t rows, std::size_t depth, std::size_t columns) const {
        const std::size_t piece = runtime_.tuning().lanes == 1 ? 4 : strip;
        const std::size_t tiles = rows / least_tile_rows * divide_up(std::min(columns, band_columns), piece);
        require_loop_steps(runtime_, (tiles / members_ + runs) * (depth + 1), "convolution");
    }

    void launch(std::size_t teams, std::size_t products, std::vector<KernelArgument> all) const {
        if (teams == 0) return;
        all.insert(all.begin(), {0, 0});
        const std::size_t items_of_team = runtime_.tuning().lanes == 1 ? members_ : team_spacing;
        const std::size_t step = blocks_in_first_launch(products / teams);
        paced_launches(runtime_, teams, {step, teams}, [&](std::size_t begin, std::size_t end) {
            all[0] = begin;
            all[1] = end;
            runtime_.launch(kernel_, (end - begin) * items_of_team, all);
        });
    }

private:
    Runtime& runtime_;
    Kernel kernel_;
    std::size_t members_;
};

}  // namespace

void multiply_fused(Runtime& runtime, const PairLists& lists, const Matrix& in,
                    const ConvolutionWeights& weights, const Matrix& out, const Finish& finish) {
    if (out.rows == 0) return;
    const TeamKernel kernel(runtime, "nn/sparse/fused.cl", "convolve_fused");
    kernel.require_loops(lists.taps, std::min(lists.count, lists.taps * lists.block_rows), in.columns,
                         out.columns);
    const Factor factor = weights.layouts().factor(runtime, GemmBackend::tiled);
    const std::size_t bands = divide_up(out.columns, band_columns);
    const std::size_t blocks = divide_up(out.rows - lists.first_row, lists.block_rows);
    kernel.launch(blocks * bands, lists.count / lists.blocks * blocks * in.columns * out.columns,
                  arguments(lists.starts, lists.pairs, lists.first_start, lists.taps, lists.blocks,
                            lists.block_rows, lists.first_row, in, in.columns, factor.values.buffer, out.rows,
                            out.columns, bands, finish.bias, finish.residual, finish.negative_slope, out));
}

void multiply_pairs(Runtime& runtime, const PairLists& lists, const Matrix& in, const Matrix& out_gradient,
                    const Matrix& ground, const Matrix& total, const Matrix& weight_gradient) {
    // A range's partial sum is no larger than its rows of the gradient. Free memory has no say in the ranges,
    // since they decide the rounding.
    constexpr std::size_t least_range_rows = 1024;
    const std::size_t depth = weight_gradient.rows;
    const std::size_t columns = weight_gradient.columns;
    const std::size_t range_blocks = divide_up(std::max(depth, least_range_rows), lists.block_rows);
    const std::size_t ranges = divide_up(lists.blocks, range_blocks);
    const std::size_t bands = divide_up(columns, band_columns);
    const Matrix parts = scratch_matrix(runtime, ranges * depth, columns);

    constexpr std::string_view file = "nn/sparse/weight_gradient.cl";
    const TeamKernel kernel(runtime, file, "sum_pair_products");
    kernel.require_loops(1, in.columns, std::min(out_gradient.rows, range_blocks * lists.block_rows),
                         columns);
    kernel.launch(ranges * lists.taps * bands, lists.count * in.columns * columns,
                  arguments(lists.starts, lists.pairs, lists.taps, lists.blocks, range_blocks, in, in.columns,
                            out_gradient, columns, bands, parts));
    launch_strips(runtime, {file}, "add_parts", weight_gradient,
                  arguments(parts, ranges, ground, in.columns, total, depth, columns, weight_gradient));
}

}  // namespace pointcl::nn
