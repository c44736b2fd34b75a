// Signed distances, from a host mesh to host values.

#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/core.h>

#include <pointcl/mesh_file.hpp>

#include "bench.hpp"
#include "embree_peer.hpp"
#include "reference/sdf.hpp"

namespace bench {
namespace {

using namespace pointcl;
using Values = std::vector<float>;

constexpr Grid papers_grid{{{-2, -2, -2}, {2, 2, 2}}, {151, 151, 151}};

/// A mesh, and where its distances are wanted.
struct Case {
    std::string name;
    reference::Mesh mesh;
    reference::Cloud points;
    std::optional<Grid> grid;  ///< The same points, where they are one.

    [[nodiscard]] Work ours(const Bench& bench, Values& values, const SdfOptions& options = {}) const {
        values.resize(points.size());
        return [&, options] {
            const Surface surface(bench.context, PointView(mesh.vertices), mesh.triangles);
            (grid ? signed_distance(surface, *grid, options)
                  : signed_distance(surface, PointView(points), options))
                .distances()
                .download(std::span(values));
        };
    }

    /// A sample, against the double-precision reference.
    void require_right(const Values& values) const {
        reference::Cloud sample;
        Values sampled;
        const std::size_t step = points.size() / 500 | 1;
        for (std::size_t row = 0; row < points.size(); row += step)
            sample.push_back(points[row]), sampled.push_back(values[row]);
        require_no_fault(reference::sdf_fault(mesh, sample, sampled));
    }

    /// All of them, against a function of others.
    template <class Expected>
    void require_same(const Values& values, const Expected& expected) const {
        const double tolerance = 1e-5 * reference::diagonal(mesh);
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (!(std::abs(values[row] - expected(row)) <= tolerance))
                require_no_fault(
                    fmt::format("{}: sample {} has {} and {}", name, row, values[row], expected(row)));
        }
    }
};

Case on_grid(const std::string& name, const reference::Mesh& mesh, const Grid& grid) {
    return {fmt::format("{}, {}^3", name, grid.shape[0]), mesh,
            reference::grid_samples(grid.bounds.min, grid.bounds.max, grid.shape), grid};
}

/// The mesh's box, and that share of each side beyond.
Box box_around(const reference::Mesh& mesh, double margin) {
    Extent extent;
    extent.add(PointView(mesh.vertices));
    const auto& [low, high] = extent.box;
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        box.min[axis] = std::lerp(low[axis], high[axis], -margin);
        box.max[axis] = std::lerp(low[axis], high[axis], 1 + margin);
    }
    return box;
}

Case scattered(const std::string& name, const reference::Mesh& mesh, const Box& box, std::size_t count) {
    std::mt19937 random(1);
    reference::Cloud points(count);
    for (Vector3& point : points) {
        for (std::size_t axis = 0; axis < 3; ++axis)
            point[axis] = std::uniform_real_distribution(box.min[axis], box.max[axis])(random);
    }
    return {fmt::format("{}, {} points", name, count), mesh, std::move(points)};
}

void race_embree(const Bench& bench, const Case& task) {
    Values values, peers(task.points.size());
    std::vector<Work> contestants{task.ours(bench, values)};
#if POINTCL_HAS_EMBREE
    for (const bool is_warm : {true, false})
        contestants.emplace_back([&, is_warm] { embree_distances(task.mesh, task.points, is_warm, peers); });
#endif
    const std::vector<double> times = bench.race(contestants);
    task.require_right(values);
    if (times.size() == 1) return bench.report({task.name, times[0]});
    task.require_same(peers, [&](std::size_t row) { return std::abs(values[row]); });
    bench.report({task.name, times[0], "Embree, unsigned", std::min(times[1], times[2])});
}

void race_band(const Bench& bench, const Case& task) {
    const auto band = static_cast<float>(reference::diagonal(task.mesh) / 50);
    Values cut, whole;
    const auto times = bench.race({task.ours(bench, cut, {.band = band}), task.ours(bench, whole)});
    task.require_same(cut, [&](std::size_t row) { return std::clamp(whole[row], -band, band); });
    bench.report({task.name + ", band of 2 %", times[0], "no band", times[1]});
}

void race_climb(const Bench& bench, const Case& task) {
    Values climbed, searched;
    const auto times = bench.race(
        {task.ours(bench, climbed, {SdfMethod::convex}), task.ours(bench, searched, {SdfMethod::tree})});
    task.require_right(searched);
    task.require_same(climbed, [&](std::size_t row) { return searched[row]; });
    bench.report({task.name + ", convex", times[0], "tree", times[1]});
}

/// The paper's steps. Each is compared with its first, and its misses are counted.
void vertex_ladder(const Bench& bench, const Case& task) {
    const std::array<std::string, 4> names{"naive", "hill climb", "warm start", "exact"};
    std::array<Values, 4> values;
    const auto times =
        bench.race({task.ours(bench, values[0], {SdfMethod::vertex_naive}),
                    task.ours(bench, values[1], {.method = SdfMethod::vertex_climb, .warm_start = false}),
                    task.ours(bench, values[2], {SdfMethod::vertex_climb}), task.ours(bench, values[3])});
    task.require_right(values[3]);
    const double tolerance = 1e-5 * reference::diagonal(task.mesh);
    for (std::size_t row = 0; row < task.points.size(); row += 997) {
        if (std::abs(values[0][row] - reference::vertex_distance(task.mesh, task.points[row])) > tolerance)
            require_no_fault(task.name + ": a nearest vertex is wrong");
    }
    for (std::size_t step = 0; step < names.size(); ++step)
        bench.report({fmt::format("{}, {}", task.name, names[step]), times[step], "naive", times[0]});
    for (const std::size_t step : {1, 2}) {
        double misses = 0;
        for (std::size_t row = 0; row < task.points.size(); ++row)
            misses += values[step][row] > values[0][row] + tolerance;
        bench.report({.name = fmt::format("  {} stops short", names[step]),
                      .ours = 100 * misses / static_cast<double>(task.points.size()),
                      .unit = "%"});
    }
}

/// An arm of seven links moves, and a planner asks about the same obstacles each time.
void planner_loop(const Bench& bench, const reference::Mesh& link, const std::string& name) {
    constexpr int steps = 200;
    const Surface surface(bench.context, PointView(link.vertices), link.triangles);
    const double size = reference::diagonal(link);
    Scene arm(7, {surface});
    const Case task = scattered(name, link, box_around(link, 2), 1000);
    const Points obstacles(bench.context, PointView(task.points));
    Values values;
    const double seconds = bench.race({[&] {
        for (int step = 0; step < steps; ++step) {
            for (double joint = 0; SceneObject & object : arm) {
                object.pose =
                    Pose::from_quaternion({0, 0.001 * step * joint, 0, 1}, {0, 0, joint * size / 3});
                ++joint;
            }
            values = signed_distance(arm, obstacles, {.gradients = true}).distances().download<float>();
        }
    }})[0];
    task.require_same(values, [&](std::size_t row) {
        double least = INFINITY;
        for (const SceneObject& object : arm) {
            const Vector3 point = object.pose.inverse().apply(task.points[row]);
            const double sign = reference::winding_number(link, point) > 0.5 ? -1 : 1;
            least = std::min(least, sign * reference::surface_distance(link, point));
        }
        return least;
    });
    bench.report({name + ", 7 moving, 1000 gradients", seconds / steps});
}

reference::Mesh read(const std::filesystem::path& file) {
    Mesh mesh = io::read_mesh(file);
    return {std::move(mesh.vertices), std::move(mesh.triangles)};
}

}  // namespace

void sdf_suite(const Bench& bench) {
    const Case paper = on_grid("sphere", reference::icosphere(2), papers_grid);
    race_embree(bench, paper);
    vertex_ladder(bench, paper);
    for (const std::filesystem::path& file : bench.meshes) {
        const reference::Mesh mesh = read(file);
        const Box box = box_around(mesh, 0.1);
        const Case grid = on_grid(file.stem(), mesh, {box, {128, 128, 128}});
        race_embree(bench, grid);
        race_embree(bench, scattered(file.stem(), mesh, box, 1'000'000));
        race_band(bench, grid);
    }
}

void convex_suite(const Bench& bench) {
    std::vector<std::pair<std::string, reference::Mesh>> bodies{{"cube", reference::cube()},
                                                                {"cylinder", reference::cylinder(32)}};
    for (const int splits : {1, 2, 3, 5}) bodies.emplace_back("sphere", reference::icosphere(splits));
    for (const std::filesystem::path& file : bench.meshes) {
        const Mesh hull = convex_hull(PointView(read(file).vertices));
        bodies.emplace_back(file.stem(), reference::Mesh{hull.vertices, hull.triangles});
    }
    for (const auto& [stem, mesh] : bodies) {
        const std::string name = fmt::format("{} of {}", stem, mesh.triangles.size());
        for (const double margin : {0.1, 0.5}) {
            race_climb(bench, on_grid(fmt::format("{} +{}", name, margin), mesh,
                                      {box_around(mesh, margin), {128, 128, 128}}));
        }
        race_climb(bench, scattered(name, mesh, box_around(mesh, 0.5), 100'000));
        if (stem == "sphere" || stem == "cube") continue;
        vertex_ladder(bench, on_grid(name, mesh, {box_around(mesh, 0.5), {64, 64, 64}}));
        planner_loop(bench, mesh, name);
    }
}

}  // namespace bench
