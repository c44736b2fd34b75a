// The automatic method. A clock picks between products that give the same bits, so its noise reaches no
// result.

#include <algorithm>
#include <bit>
#include <chrono>
#include <random>

#include <fmt/format.h>

#include "nn/sparse/products.hpp"

namespace pointcl::nn {
namespace {

/// CLBlast sums in the order of the depth, as we do, but the device's compiler decides how its steps round.
bool clblast_rounds_as_we_do(Runtime& runtime) {
    constexpr std::size_t side = 80;
    std::minstd_rand random;
    std::vector<float> values(side * side);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
    const Matrix square = dense_matrix(runtime.upload(values), side, side);
    const auto product = [&](GemmBackend backend) {
        const Matrix out = scratch_matrix(runtime, side, side);
        multiply(runtime, square, make_factor(runtime, square, {backend}), out);
        return runtime.download<std::uint32_t>(out.buffer, values.size());
    };
    return product(GemmBackend::clblast) == product(GemmBackend::tiled);
}

/// The better of two runs, since the first may compile.
template <class Work>
std::chrono::steady_clock::duration time_of(Runtime& runtime, const Work& work) {
    const auto run = [&] {
        runtime.finish();
        const auto start = std::chrono::steady_clock::now();
        work();
        runtime.finish();
        return std::chrono::steady_clock::now() - start;
    };
    return std::min({run(), run()});
}

/// The first rows of a layer: about a millisecond's work, and enough to fill the device.
Matrix sample_of(const Runtime& runtime, const PairLists& lists, const Matrix& in, const Matrix& out) {
    const std::size_t products = std::size_t{1} << (runtime.tuning().lanes > 1 ? 26 : 33);
    const std::size_t blocks = products / (lists.block_rows * lists.taps * in.columns * out.columns);
    return out.row_range(0, std::min(out.rows, std::max<std::size_t>(blocks, 8) * lists.block_rows));
}

std::vector<std::uint32_t> first_bits(Runtime& runtime, const Matrix& values) {
    const std::size_t rows = std::min<std::size_t>(values.rows, 64), count = rows * values.columns;
    const Matrix packed = dense_matrix(runtime.scratch(count * sizeof(float)), rows, values.columns);
    copy(runtime, values.row_range(0, rows), packed);
    return runtime.download<std::uint32_t>(packed.buffer, count);
}

}  // namespace

std::optional<GemmBackend> faster_than_fused(Runtime& runtime, const Convolution& layer, const Matrix& in,
                                             const ConvolutionWeights& weights, const Matrix& out) {
    // Q, and CLBlast's copy of the weights, must not take memory that the next layers need.
    constexpr std::size_t room_for_q = 16 << 20;
    const PairLists& lists = pairs_of(runtime, layer.rules);
    const std::size_t weight_bytes = lists.taps * in.columns * out.columns * sizeof(float);
    if (runtime.quirks().emulator || runtime.free_memory() < room_for_q + 4 * weight_bytes) return {};

    GemmBackend backend = choose_backend(runtime, layer.backend);
    if (backend == GemmBackend::clblast &&
        !runtime.recall("CLBlast rounds as we do", [&] { return clblast_rounds_as_we_do(runtime); })) {
        backend = GemmBackend::tiled;
    }
    // With the same tiles, twice the work cannot win.
    const std::size_t filled_quarters = 4 * lists.count / (out.rows * lists.taps);
    if (backend == GemmBackend::tiled && filled_quarters < 2) return {};

    // Layers that are alike share an answer, and so do the steps of a training.
    const std::string question =
        fmt::format("gathering wins {} {} {} {} {} {}", static_cast<int>(backend), lists.taps, in.columns,
                    out.columns, filled_quarters, std::bit_width(out.rows) / 3);
    const bool wins = runtime.recall(question, [&] {
        const Matrix sample = sample_of(runtime, lists, in, out);
        const Factor factor = weights.layouts().factor(runtime, backend);
        const RuleTable& table = table_of(layer.rules);
        const auto gathered =
            time_of(runtime, [&] { multiply_gathered(runtime, table, in, {}, factor, sample, {}); });
        const auto gathered_bits = first_bits(runtime, sample);
        const auto fused = time_of(runtime, [&] { multiply_fused(runtime, lists, in, weights, sample, {}); });
        // Q costs memory, so a near tie goes against it. CLBlast has another kernel for large products than
        // for its trial.
        return 1.2 * gathered < fused && gathered_bits == first_bits(runtime, sample);
    });
    return wins ? std::optional(backend) : std::nullopt;
}

}  // namespace pointcl::nn
