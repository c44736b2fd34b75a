// The main job's kernels one by one, and the two rates of the processor that set their floors.

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "bench.hpp"
#include "reference/judge.hpp"

namespace bench {
namespace {

double seconds_on_all_threads(const Bench& bench, const std::function<void(unsigned thread)>& work) {
    const Work all = [&] {
        std::vector<std::jthread> threads(bench.peer_threads());
        for (unsigned thread = 0; thread < threads.size(); ++thread)
            threads[thread] = std::jthread(work, thread);
    };
    return bench.race({all}).front();
}

/// Bytes read and written in a second, by copies too large for a cache.
double memory_rate(const Bench& bench) {
    constexpr std::size_t each = 64 << 20;
    const std::vector<char> from(each * bench.peer_threads(), 1);
    std::vector<char> to(from.size());
    const double seconds = seconds_on_all_threads(
        bench, [&](unsigned thread) { std::memcpy(&to[thread * each], &from[thread * each], each); });
    require_no_fault(to == from ? "" : "the copy differs");
    return 2.0 * static_cast<double>(to.size()) / seconds;
}

/// Operations on 8 lanes in a second: as many products as sums, unfused as in the searches.
double vector_rate(const Bench& bench) {
    using Lanes = float __attribute__((vector_size(32)));
    constexpr std::size_t rounds = 20'000'000, chains = 7;  // of each kind, to hide their latency
    volatile float one = 1;
    std::vector<float> kept(bench.peer_threads());
    const double seconds = seconds_on_all_threads(bench, [&](unsigned thread) {
        const Lanes step = Lanes{} + one;
        std::array<Lanes, chains> sums{}, products{};
        for (std::size_t i = 0; i < chains; ++i) sums[i] += one, products[i] += one;
        for (std::size_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 7
            for (std::size_t i = 0; i < chains; ++i) sums[i] += step, products[i] *= step;
        }
        Lanes all{};
        for (std::size_t i = 0; i < chains; ++i) all += sums[i] + products[i];
        for (int lane = 0; lane < 8; ++lane) kept[thread] += all[lane];
    });
    return 2.0 * rounds * chains * static_cast<double>(kept.size()) / seconds;
}

void time_kernels(const Bench& bench, const std::filesystem::path& file) {
    const Coordinates xyz = valid_points_of(file);
    const pointcl::Context context(bench.context.device(), {.tuning = "profile=1"});
    const reference::Cloud points = reference::to_cloud(xyz);
    std::map<std::string, double> so_far, least;
    for (int run = 0; run <= bench.repeats; ++run) {
        const pointcl::Index index(context, pointcl::PointView(xyz));
        const std::vector<float> density = pointcl::density(index).download<float>();
        const pointcl::Neighbors found = pointcl::knn(index);
        if (run == 0) {
            const reference::Judge judge(points, index.origin(), nullptr, points.size() / 100 + 1);
            require_no_fault(judge.density(10, {}, density));
            require_no_fault(
                judge.knn(10, found.indices().download<std::int32_t>(), found.distances().download<float>()));
        }
        for (const auto& [stage, total] : context.timings()) {
            const double seconds = total - std::exchange(so_far[stage], total);
            least[stage] = run == 0 ? seconds : std::min(least[stage], seconds);
        }
    }
    for (const auto& [stage, seconds] : least) {
        const double each = 1e9 * seconds / static_cast<double>(points.size());
        if (each >= 0.5)
            bench.report({fmt::format("{} {}", file.filename().string(), stage), each, "", 0, "ns/point"});
    }
}

}  // namespace

void floors_suite(const Bench& bench) {
    if (bench.context.device().kind() == pointcl::DeviceKind::cpu) {
        bench.report({"memory, read and written", memory_rate(bench) / 1e9, "", 0, "GB/s"});
        bench.report({"operations on 8 lanes", vector_rate(bench) / 1e9, "", 0, "G/s"});
    }
    for (const auto& file : bench.files) time_kernels(bench, file);
}

}  // namespace bench
