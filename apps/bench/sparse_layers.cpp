// Single sparse layers on a street scan, against the time that OpenBLAS would take for their useful
// operations.

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "openblas_peer.hpp"
#include "process.hpp"
#include "sparse_inputs.hpp"

namespace bench {
namespace {

using namespace pointcl;
using Values = std::vector<float>;

struct Layer {
    std::string kind;
    std::size_t level;  ///< Of its finer side: voxels of 5 cm, doubled so often.
    std::size_t inputs;
    std::size_t outputs;
};

/// Those of "unet:32-64-128-256" that have 64 channels or more, and one on the finest sites.
const std::vector<Layer> layers{{"submanifold", 0, 64, 64},   {"submanifold", 1, 64, 64},
                                {"submanifold", 1, 128, 64},  {"submanifold", 2, 128, 128},
                                {"submanifold", 2, 256, 128}, {"submanifold", 3, 256, 256},
                                {"strided", 1, 64, 128},      {"strided", 2, 128, 256},
                                {"inverse", 1, 128, 64},      {"inverse", 2, 256, 128}};

/// A sample of the rows, in double precision.
void require_right(const Layer& layer, const RuleBook& rules, const Values& input, const Values& weights,
                   const Values& output) {
    const std::vector<std::int32_t> rows = rules.rows().download<std::int32_t>();
    for (std::size_t site = 0; site < rules.output().size(); site += 211) {
        std::vector<double> sums(layer.outputs);
        for (std::size_t tap = 0; tap < rules.taps(); ++tap) {
            const std::int32_t row = rows[site * rules.taps() + tap];
            for (std::size_t i = 0; row >= 0 && i < layer.inputs; ++i) {
                const double value = input[row * layer.inputs + i];
                const float* from = &weights[(tap * layer.inputs + i) * layer.outputs];
                for (std::size_t o = 0; o < layer.outputs; ++o) sums[o] += value * from[o];
            }
        }
        for (std::size_t o = 0; o < layer.outputs; ++o) {
            const float found = output[site * layer.outputs + o];
            if (!(std::abs(found - sums[o]) <= 1e-3))
                require_no_fault(fmt::format("a {} layer: {} in place of {}", layer.kind, found, sums[o]));
        }
    }
}

/// Gives OpenBLAS's seconds for one multiply-add of a product.
Trial seconds_per_operation(const OpenBlas& blas, const ProductShape& shape) {
    return [&blas, shape, left = random_values(std::size_t(shape.m) * shape.k),
            right = random_values(std::size_t(shape.k) * shape.n),
            product = Values(std::size_t(shape.m) * shape.n)]() mutable {
        const double seconds =
            in_bursts([&] { blas.multiply(shape, left.data(), right.data(), false, product.data()); })();
        wait_until_idle();
        return seconds / shape.m / shape.k / shape.n;
    };
}

void race(const Bench& bench, const Layer& layer, const RuleBook& rules,
          const std::optional<OpenBlas>& blas) {
    const Values features = random_values(rules.input().size() * layer.inputs);
    const Values values = random_values(rules.taps() * layer.inputs * layer.outputs);
    const SparseFeatures input{Array::upload(bench.context, features, {rules.input().size(), layer.inputs})};
    const Array weights = Array::upload(bench.context, values, {rules.taps(), layer.inputs, layer.outputs});
    std::vector<Trial> trials;
    for (const ConvolutionMethod method : {ConvolutionMethod::fused, ConvolutionMethod::gathered}) {
        const auto run = [&, method] { return convolve(rules, input, weights, {.method = method}); };
        require_right(layer, rules, features, values, run().active.download<float>());
        trials.push_back(in_bursts(run));
    }
    if (blas) {
        const ProductShape own{2048, static_cast<int>(rules.taps() * layer.inputs),
                               static_cast<int>(layer.outputs)};
        for (const ProductShape& shape : {own, ProductShape{1024, 1024, 1024}})
            trials.push_back(seconds_per_operation(*blas, shape));
    }

    const std::vector<double> times = bench.race_trials(trials);
    const auto useful = static_cast<double>(rules.pairs() * layer.inputs * layer.outputs);
    const double peer = blas ? useful * std::min(times[2], times[3]) : 0;
    bench.report(
        {fmt::format("{} {} > {} at {} cm, fused", layer.kind, layer.inputs, layer.outputs, 5 << layer.level),
         times[0], "OpenBLAS", peer});
    bench.report({.name = "  useful rate", .ours = 2 * useful / times[0] / 1e9, .unit = "GFLOP/s"});
    bench.report({"  gathered", times[1], "OpenBLAS", peer});
    bench.report({.name = "  taps that read a site",
                  .ours = 100 * static_cast<double>(rules.pairs()) /
                          static_cast<double>(rules.output().size() * rules.taps()),
                  .unit = "%"});
}

}  // namespace

void race_sparse_layers(const Bench& bench) {
    const std::optional<OpenBlas> blas = OpenBlas::for_bench(bench);
    const Filter step{.size = {2}, .stride = {2}, .sites = OutputSites::floored};
    std::vector<Sites> levels{street_voxels(bench, 1).upload(bench.context)};
    for (const Layer& layer : layers) {
        while (levels.size() <= layer.level) levels.push_back(RuleBook(levels.back(), step).output());
        const RuleBook rules(levels[layer.level],
                             layer.kind == "submanifold" ? Filter{.sites = OutputSites::submanifold} : step);
        race(bench, layer, layer.kind == "inverse" ? rules.inverse() : rules, blas);
    }
}

}  // namespace bench
