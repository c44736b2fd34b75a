// A cloud far beyond the memory limit, beside one that fits.

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include <pointcl/io.hpp>

#include "bench.hpp"
#include "process.hpp"

namespace bench {
namespace {

/// A point whose density is checked by comparing it with every point of the file.
struct Probe {
    pointcl::Vector3 point;
    double density;
    std::vector<double> nearest = std::vector<double>(11, INFINITY);  ///< Ascending, from the point itself.

    void meet(std::span<const double> xyz) {
        for (std::size_t i = 0; i < xyz.size(); i += 3) {
            if (std::abs(xyz[i] - point[0]) >= nearest.back()) continue;
            const double distance =
                std::hypot(xyz[i] - point[0], xyz[i + 1] - point[1], xyz[i + 2] - point[2]);
            nearest.insert(std::ranges::upper_bound(nearest, distance), distance);
            nearest.pop_back();
        }
    }
};

void for_each_batch(const std::string& file, const std::function<void(const pointcl::Cloud&)>& use) {
    pointcl::io::Reader reader(file);
    constexpr std::size_t rows = 500'000;
    for (pointcl::Cloud batch = reader.read(rows); batch.size() > 0; batch = reader.read(rows)) use(batch);
}

/// Probes each batch's first point, and its most isolated, whose neighbours may lie in other tiles.
void require_right_density(const std::string& file) {
    std::vector<Probe> probes;
    for_each_batch(file, [&](const pointcl::Cloud& batch) {
        const std::span<const float> values = batch.find("density")->as<float>();
        for (const auto row : {std::ptrdiff_t{0}, std::ranges::min_element(values) - values.begin()})
            probes.push_back({batch.points()[row], values[row]});
    });
    for_each_batch(file, [&](const pointcl::Cloud& batch) {
        for (Probe& probe : probes) probe.meet(batch.xyz);
    });
    for (const Probe& probe : probes) {
        const double expected = 1 / std::reduce(probe.nearest.begin(), probe.nearest.end());
        if (probe.density != expected && !(std::abs(probe.density / expected - 1) < 1e-3))
            require_no_fault(fmt::format("a density is {}, not {}", probe.density, expected));
    }
}

}  // namespace

void large_suite(const Bench& bench) {
    const Scratch scratch;
    const std::string output = scratch / "out.las";
    const auto simulate = [&](const std::string& points) {
        std::string file = scratch / (points + ".las");
        run_process({pointcl_program(), "simulate", "--quiet", "--points", points, "-o", file});
        return file;
    };
    const auto density = [&](const std::string& input, const char* limit) {
        std::filesystem::remove(output);
        return run_process({pointcl_program(), "density", input, "-o", output, "--memory-limit", limit,
                            "--quiet", "--device", bench.context.device().name()});
    };
    const std::string fitting = simulate("10000000"), large = simulate("100000000");
    density(fitting, "2G");  // compiles
    double whole = INFINITY, tiled = INFINITY, peak_bytes = 0;
    for (int turn = 0; turn < bench.repeats; ++turn) {
        whole = std::min(whole, density(fitting, "8G").seconds);
        const Usage usage = density(large, "2G");
        tiled = std::min(tiled, usage.seconds);
        peak_bytes = std::max(peak_bytes, usage.peak_bytes);
    }
    require_right_density(output);
    bench.report(
        {"100 million points in 2G, LAS to LAS", tiled * 10, "10 million whole", whole * 100, "ns/point"});
    bench.report({"its peak memory, the driver included", peak_bytes / (1 << 20), "the limit", 2048, "MiB"});
}

}  // namespace bench
