// Measurements on clouds that the benchmark makes itself.

#include <algorithm>
#include <random>

#include <fmt/core.h>

#include "bench.hpp"
#include "plain_loop.hpp"
#include "reference/clouds.hpp"
#include "reference/judge.hpp"

namespace bench {
namespace {

Coordinates flatten(const reference::Cloud& points) {
    Coordinates xyz;
    for (const reference::Point& point : points) xyz.insert(xyz.end(), point.begin(), point.end());
    return xyz;
}

/// The time of each cloud's density, with the answers checked.
std::vector<double> race_densities(const Bench& bench, const std::vector<Coordinates>& clouds,
                                   const pointcl::DensityOptions& options = {}) {
    std::vector<std::vector<float>> values(clouds.size());
    std::vector<Work> contestants;
    for (std::size_t i = 0; i < clouds.size(); ++i) {
        values[i].resize(clouds[i].size() / 3);
        contestants.emplace_back([&, i] { bench.density(clouds[i], values[i], options); })();
        bench.require_right_density(clouds[i], values[i]);
    }
    return bench.race(contestants);
}

/// As GPU libraries are timed: the points start on the device, and the table stays there.
void time_resident_knn(const Bench& bench, const Coordinates& xyz) {
    constexpr int k = 30;
    const pointcl::Points points(bench.context, pointcl::PointView(xyz));
    const auto search = [&] { return pointcl::knn(pointcl::Index(points), {.k = k}); };
    {
        const pointcl::Neighbors found = search();
        const reference::Cloud cloud = reference::to_cloud(xyz);
        require_no_fault(reference::Judge{cloud, points.origin(), nullptr, cloud.size() / 100}.knn(
            k, found.indices().download<std::int32_t>(), found.distances().download<float>()));
    }
    bench.report({.name = fmt::format("kNN k={} on the device, {} points", k, points.size()),
                  .ours = 1000 * bench.race({search})[0],
                  .unit = "ms"});
}

}  // namespace

void paper_suite(const Bench& bench) {
    const Coordinates xyz = simulated_scan(60'000);
    std::vector<float> values(xyz.size() / 3);
    const double plain = seconds_of([&] { plain_loop_density(xyz, 10, values); });
    bench.require_right_density(xyz, values);
    for (const auto method : {pointcl::SearchMethod::brute, pointcl::SearchMethod::partitioned}) {
        const char* name = method == pointcl::SearchMethod::brute ? "brute force" : "partitioned";
        bench.report({fmt::format("60,000 points, {}", name),
                      race_densities(bench, {xyz}, {.method = method})[0], "plain loop", plain});
    }
}

void scaling_suite(const Bench& bench) {
    const std::vector<Coordinates> scans{simulated_scan(1'000'000), simulated_scan(10'000'000)};
    const std::vector<double> times = race_densities(bench, scans);
    bench.report({"10 million points", times[1] * 100, "1 million", times[0] * 1000, "ns/point"});
    if (bench.context.device().kind() == pointcl::DeviceKind::gpu) time_resident_knn(bench, scans[1]);
    time_resident_knn(bench, scans[0]);
}

void hard_suite(const Bench& bench) {
    constexpr std::size_t count = 1'000'000;
    Coordinates projected = simulated_scan(count), copies(3 * count, 1);
    for (std::size_t row = 0; row < count; ++row) {
        projected[3 * row] += 500'000;
        projected[3 * row + 1] += 5'000'000;
        copies[3 * row] = static_cast<double>(row % 2);
    }
    Coordinates stray = projected;
    stray.insert(stray.end(), {0, 0, 0});
    const std::vector<double> times =
        race_densities(bench, {stray, projected, flatten(reference::nested_clusters(count)), copies,
                               flatten(reference::even_cloud(count))});
    bench.report({"a scan with a stray point at zero", times[0], "without it", times[1]});
    bench.report({"nested clusters", times[2], "an even cloud", times[4]});
    bench.report({"copies of two points", times[3], "an even cloud", times[4]});
}

void sort_suite(const Bench& bench) {
    using pointcl::SortMethod;
    for (const std::size_t count : {1'000, 30'000, 1'000'000}) {
        std::vector<std::uint32_t> keys(count), sorted(count);
        std::ranges::generate(keys, std::mt19937(1));
        const auto array = pointcl::Array::upload(bench.context, keys);
        std::ranges::sort(keys);
        std::vector<Work> contestants;
        for (const SortMethod method : {SortMethod::radix, SortMethod::bitonic}) {
            contestants.emplace_back(
                [&, method] { sort_by_key(array, array, {method}).values().download(std::span(sorted)); })();
            require_no_fault(sorted == keys ? "" : "the keys are out of order");
        }
        const std::vector<double> times = bench.race(contestants);
        bench.report({fmt::format("radix sort of {} pairs", count), times[0] * 1000, "bitonic",
                      times[1] * 1000, "ms"});
    }
}

}  // namespace bench
