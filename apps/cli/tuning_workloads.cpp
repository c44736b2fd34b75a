#include "tuning_workloads.hpp"

#include <chrono>
#include <memory>

#include <pointcl/pointcl.hpp>
#include <pointcl/simulate.hpp>

#include "reference/features.hpp"
#include "reference/judge.hpp"

namespace cli {
namespace {

using namespace pointcl;

constexpr double enough_seconds = 0.02;
constexpr std::size_t checked_points = 50;

Workload scan_workload(const std::string& name, std::size_t count, bool with_search) {
    const auto scan = std::make_shared<const reference::Cloud>(
        reference::to_cloud(survey::simulate({.points = count}).xyz));
    return {name, [=](const Context& context) {
                const Points points(context, PointView(*scan));
                return Runs{
                    [=] {
                        const Index index(points);
                        if (with_search) density(index);
                    },
                    [=] {
                        const reference::Judge judge{*scan, points.origin(), nullptr, count / checked_points};
                        return judge.density(10, {}, density(Index(points)).download<float>());
                    }};
            }};
}

/// Shaped like a layer of a network. The left factor repeats its rows, so that a small reference checks all.
Workload product_workload(std::size_t repeats) {
    static constexpr std::size_t rows = 64, depth = 128, columns = 256;
    return {"gemm", [=](const Context& context) {
                const reference::Product product{reference::random_table(rows, depth, 1),
                                                 reference::random_table(depth, columns, 2)};
                std::vector<float> tall;
                for (std::size_t i = 0; i < repeats; ++i)
                    tall.insert(tall.end(), product.left.values.begin(), product.left.values.end());
                const Array left = Array::upload(context, tall, {repeats * rows, depth});
                const Array right = Array::upload(context, product.right.values, {depth, columns});
                return Runs{
                    [=] { gemm(left, right); },
                    [=] {
                        const std::vector<float> found = gemm(left, right).download<float>();
                        std::string fault;
                        for (std::size_t at = 0; at < repeats && fault.empty(); at += repeats / 16 + 1)
                            fault =
                                product.fault(std::span(found).subspan(at * rows * columns, rows * columns));
                        return fault;
                    }};
            }};
}

/// The first of `least`, 4 times that and so on that takes long enough.
template <class Make>
std::size_t size_for(const Context& context, std::size_t least, std::size_t most, const Make& make) {
    std::size_t size = least;
    for (; size < most; size *= 4) {
        const Runs runs = make(size).on(context);
        runs.work();  // compiles
        if (seconds_of(runs.work) >= enough_seconds) break;
    }
    return size;
}

}  // namespace

Workloads workloads_for(const Context& context) {
    const auto density_of = [](std::size_t count) { return scan_workload("density", count, true); };
    const std::size_t points = size_for(context, 1'000, 4'000'000, density_of);
    return {density_of(points), scan_workload("index", points, false),
            product_workload(size_for(context, 1, 4096, product_workload))};
}

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace cli
