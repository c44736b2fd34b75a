// Matrix products of the networks' layer shapes, against OpenBLAS. Both sides have their operands in place.

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include <pointcl/gemm.hpp>

#include "bench.hpp"
#include "openblas_peer.hpp"
#include "process.hpp"

namespace bench {
namespace {

using namespace pointcl;
using Values = std::vector<float>;

struct Layer {
    const char* name;
    ProductShape shape;
};

/// For one cloud, but for the last.
constexpr std::array<Layer, 16> layers{{{"PointNet++ sa1", {32768, 32, 64}},
                                        {"PointNet++ sa1", {16384, 64, 128}},
                                        {"PointNet++ sa1", {65536, 96, 128}},
                                        {"PointNet++ sa2", {8192, 128, 256}},
                                        {"PointNet++ sa2", {16384, 128, 196}},
                                        {"PointNet++ sa3", {128, 259, 256}},
                                        {"PointNet++ sa3", {128, 512, 1024}},
                                        {"PointNet++ fp2", {1024, 320, 256}},
                                        {"PointNet++ fp1", {4096, 128, 128}},
                                        {"DGCNN edges", {81920, 64, 64}},
                                        {"DGCNN global", {1024, 512, 1024}},
                                        {"DGCNN global", {4096, 192, 1024}},
                                        {"DGCNN head", {4096, 512, 256}},
                                        {"DGCNN parts", {2048, 128, 50}},
                                        {"DGCNN classes", {4096, 256, 13}},
                                        {"8 shapes' head", {8, 1024, 512}}}};

class Product {
public:
    explicit Product(const ProductShape& shape)
        : m(shape.m), k(shape.k), n(shape.n), left(m * k), right(k * n), transposed(n * k) {
        std::minstd_rand random;
        std::uniform_real_distribution<float> uniform(-1, 1);
        for (Values* values : {&left, &right})
            std::ranges::generate(*values, [&] { return uniform(random); });
        for (std::size_t i = 0; i < right.size(); ++i) transposed[i % n * k + i / n] = right[i];
    }

    /// Every row and every column, through their sums, and a sample of single values; all in double
    /// precision.
    void require_right(const std::string& name, const Values& product) const {
        const auto require_near = [&](double found, double expected, std::size_t terms) {
            if (!(std::abs(found - expected) <= 2e-6 * static_cast<double>(k) * std::sqrt(terms)))
                require_no_fault(fmt::format("{}: {} in place of {}", name, found, expected));
        };
        const auto sums = [](const Values& values, std::size_t width) {
            std::pair<std::vector<double>, std::vector<double>> both(values.size() / width, width);
            for (std::size_t i = 0; i < values.size(); ++i)
                both.first[i / width] += values[i], both.second[i % width] += values[i];
            return both;
        };
        const auto dot = [&](const auto& weights, const Values& values, std::size_t row) {
            double sum = 0;
            for (std::size_t i = 0; i < k; ++i) sum += static_cast<double>(weights[i]) * values[row * k + i];
            return sum;
        };
        const auto [of_rows, of_columns] = sums(product, n);
        const std::vector<double> across = sums(right, n).first, down = sums(left, k).second;
        for (std::size_t row = 0; row < m; ++row) require_near(of_rows[row], dot(across, left, row), n);
        for (std::size_t column = 0; column < n; ++column)
            require_near(of_columns[column], dot(down, transposed, column), m);
        for (std::size_t i = 0; i < product.size(); i += 997)
            require_near(product[i], dot(&left[i / n * k], transposed, i % n), 1);
    }

    std::size_t m, k, n;
    Values left, right, transposed;
};

Trial then_resting(const Work& work) {
    return [burst = in_bursts(work)] {
        const double seconds = burst();
        wait_until_idle();
        return seconds;
    };
}

Row race(const Bench& bench, const Layer& layer, const std::optional<OpenBlas>& blas, bool with_clblast) {
    const Product task(layer.shape);
    const std::string name = fmt::format("{} {} x {} x {}", layer.name, task.m, task.k, task.n);
    const Array left = Array::upload(bench.context, task.left, {task.m, task.k});
    const Array right = Array::upload(bench.context, task.right, {task.k, task.n});
    std::vector<GemmBackend> backends{GemmBackend::tiled};
    if (with_clblast) backends.push_back(GemmBackend::clblast);
    std::vector<Trial> trials;
    for (const GemmBackend backend : backends) {
        const auto multiply = [&, backend] { return gemm(left, right, {.backend = backend}); };
        task.require_right(name, multiply().download<float>());
        trials.push_back(then_resting(multiply));
    }
    Values theirs(task.m * task.n);
    for (const bool is_transposed : {false, true}) {
        if (!blas) break;
        const Work multiply = [&, is_transposed] {
            blas->multiply(layer.shape, task.left.data(),
                           (is_transposed ? task.transposed : task.right).data(), is_transposed,
                           theirs.data());
        };
        multiply();
        task.require_right(name + " in OpenBLAS", theirs);
        trials.push_back(then_resting(multiply));
    }
    wait_until_idle();

    const std::vector<double> times = bench.race_trials(trials);
    const double peer = blas ? std::min(times.back(), times[backends.size()]) : 0;
    const Row row{name, times[0], "OpenBLAS", peer};
    bench.report(row);
    const auto operations = static_cast<double>(2 * task.m * task.k * task.n);
    bench.report({.name = "  rate", .ours = operations / times[0] / 1e9, .unit = "GFLOP/s"});
    if (with_clblast) bench.report({"  with CLBlast", times[1], "OpenBLAS", peer});
    return row;
}

}  // namespace

void gemm_suite(const Bench& bench) {
    const std::optional<OpenBlas> blas = OpenBlas::for_bench(bench);
    const bool with_clblast = bench.with_clblast || bench.context.device().kind() == DeviceKind::gpu;
    Row total{"All these layers", 0, "OpenBLAS"};
    double logarithms = 0;
    for (const Layer& layer : layers) {
        const Row row = race(bench, layer, blas, with_clblast);
        total.ours += row.ours;
        total.other += row.other;
        if (blas) logarithms += std::log(row.other / row.ours);
    }
    bench.report(total);
    if (!blas) return;
    bench.report({.name = "  geometric mean of the ratios",
                  .ours = std::exp(logarithms / layers.size()),
                  .unit = "x"});
}

}  // namespace bench
