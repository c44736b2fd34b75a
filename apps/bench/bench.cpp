#include "bench.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>
#include <thread>

#include <fmt/core.h>

#include <pointcl/io.hpp>
#include <pointcl/simulate.hpp>

#include "process.hpp"
#include "reference/judge.hpp"

namespace bench {

std::vector<double> Bench::race(const std::vector<Work>& contestants) const {
    std::vector<Trial> trials;
    trials.reserve(contestants.size());
    for (const Work& work : contestants) trials.emplace_back([&work] { return seconds_of(work); });
    return race_trials(trials);
}

std::vector<double> Bench::race_trials(const std::vector<Trial>& contestants) const {
    std::vector<double> best(contestants.size(), INFINITY);
    for (int turn = 0; turn < repeats; ++turn) {
        for (std::size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], contestants[i]());
    }
    return best;
}

unsigned Bench::peer_threads() const {
    const pointcl::Device device = context.device();
    return device.kind() == pointcl::DeviceKind::cpu ? device.compute_units()
                                                     : std::max(1U, std::thread::hardware_concurrency());
}

bool Bench::has_module(const std::string& name, const std::string& skipped) const {
    if (succeeds(
            {python, "-c", fmt::format("try: import {}\nexcept ImportError: raise SystemExit(1)", name)}))
        return true;
    fmt::print(stderr, "{} is skipped: {} cannot import {}. --python names another.\n", skipped, python,
               name);
    return false;
}

void Bench::density(std::span<const double> xyz, std::span<float> values,
                    const pointcl::DensityOptions& options) const {
    pointcl::density(pointcl::Index(context, pointcl::PointView(xyz)), options).download(values);
}

void Bench::require_right_density(std::span<const double> xyz, std::span<const float> values) const {
    const reference::Cloud points = reference::to_cloud(xyz);
    const pointcl::Vector3 origin = pointcl::Points(context, pointcl::PointView(xyz)).origin();
    require_no_fault(
        reference::Judge{points, origin, nullptr, points.size() / 100 + 1}.density(10, {}, values));
}

double seconds_of(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double least_in_burst(const Trial& trial) {
    constexpr double burst = 0.05;
    double least = INFINITY;
    for (double spent = 0; spent < burst;) spent += seconds_of([&] { least = std::min(least, trial()); });
    return least;
}

Trial in_bursts(const Work& work) {
    return [work] { return least_in_burst([&] { return seconds_of(work); }); };
}

void require_no_fault(const std::string& fault) {
    if (!fault.empty()) throw std::runtime_error("wrong answer: " + fault);
}

Coordinates valid_points_of(const std::filesystem::path& file) {
    Coordinates valid;
    for (const reference::Point& point :
         reference::to_cloud(pointcl::io::read(file, {.coordinates_only = true}).xyz)) {
        if (reference::is_valid(point)) valid.insert(valid.end(), point.begin(), point.end());
    }
    return valid;
}

Coordinates simulated_scan(std::size_t points) {
    return pointcl::survey::simulate({.points = points}).xyz;
}

}  // namespace bench
