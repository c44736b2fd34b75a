#include "device_checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include <pointcl/pointcl.hpp>

#include "reference/analysis.hpp"
#include "reference/analysis_judge.hpp"
#include "reference/clouds.hpp"
#include "reference/judge.hpp"
#include "reference/sdf.hpp"

namespace cli {
namespace {

using namespace pointcl;

template <class Key>
std::string sort_fault(const Context& context, SortMethod method) {
    std::mt19937_64 random(1);
    std::vector<Key> keys(2100);
    for (Key& key : keys) key = static_cast<Key>(random() % 2 ? random() : random() % 9);
    std::vector<std::uint32_t> rows(keys.size());
    std::iota(rows.begin(), rows.end(), 0);
    const SortedPairs sorted =
        sort_by_key(Array::upload(context, keys), Array::upload(context, rows), {method});
    std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return keys[row]; });
    std::ranges::sort(keys);
    return sorted.keys().download<Key>() == keys && sorted.values().download<std::uint32_t>() == rows
               ? ""
               : "wrong order";
}

template <class Code>
std::string morton_fault(const Context& context) {
    constexpr int bits = 8 * sizeof(Code);
    std::mt19937 random(1);
    reference::Cloud points;
    std::vector<Code> expected;
    while (points.size() < 100) {
        const auto cell = [&] { return static_cast<std::uint32_t>(random() % (1U << bits / 3)); };
        const std::uint32_t x = cell(), y = cell(), z = cell();
        points.push_back({x + 0.5, y + 0.5, z + 0.5});
        expected.push_back(static_cast<Code>(reference::morton_code(x, y, z)));
    }
    return morton_codes(Points(context, PointView(points)), {bits, Vector3{}, 1}).template download<Code>() ==
                   expected
               ? ""
               : "wrong codes";
}

/// A check that puts one question to an index of a messy cloud.
template <class Ask>
DeviceCheck search_check(std::string name, Ask ask) {
    return {std::move(name), [ask](const Context& context) {
                const reference::Cloud points = reference::messy_cloud(601);
                const Index index(context, PointView(points));
                return ask(index, reference::Judge{points, index.origin()});
            }};
}

DeviceCheck knn_check(std::string name, const KnnOptions& options, bool separate) {
    return search_check(std::move(name), [=](const Index& index, reference::Judge judge) {
        const reference::Cloud queries = reference::messy_cloud(75, 2);
        judge.queries = separate ? &queries : nullptr;
        const Neighbors found = separate ? knn(index, PointView(queries), options) : knn(index, options);
        return judge.knn(options.k, found.indices().download<std::int32_t>(),
                         found.distances().download<float>());
    });
}

DeviceCheck density_check(std::string name, const DensityOptions& options) {
    return search_check(std::move(name), [=](const Index& index, const reference::Judge& judge) {
        return judge.density(
            options.k, static_cast<reference::Measure>(options.measure.value_or(DensityMeasure::inverse_sum)),
            density(index, options).download<float>(), options.distinct);
    });
}

std::string radius_fault(const Index& index, const reference::Judge& judge) {
    const NeighborLists found = radius_search(index, 0.5);
    return judge.lists(0.5, found.offsets().download<std::int64_t>(),
                       found.indices().download<std::int32_t>(), found.distances().download<float>());
}

/// Long enough for the prefix sum to take several runs.
std::string duplicates_fault(const Context& context) {
    const reference::Cloud points = reference::lattice(50, 50, 1, 1);
    reference::Cloud twice = points;
    twice.insert(twice.end(), points.begin(), points.end());
    const Index index(context, PointView(twice));
    std::vector<std::uint8_t> marks(points.size(), 0);
    marks.resize(twice.size(), 1);
    if (mark_duplicates(index).download<std::uint8_t>() != marks) return "wrong marks";
    return count_duplicates(index) == points.size() ? "" : "wrong count";
}

std::string normals_fault(const Index& index, const reference::Judge& judge) {
    const Normals found = normals(index, {.k = 10});
    return reference::normals_fault(judge, 10, {}, found.directions().download<float>(),
                                    found.curvatures().download<float>());
}

std::string statistical_outliers_fault(const Index& index, const reference::Judge& judge) {
    return reference::statistical_outliers_fault(
        judge, 10, 1, statistical_outliers(index, {10, 1}).download<std::uint8_t>());
}

std::string radius_outliers_fault(const Index& index, const reference::Judge& judge) {
    return reference::radius_outliers_fault(judge, 0.5, 3,
                                            radius_outliers(index, {0.5, 3}).download<std::uint8_t>());
}

std::string distance_fault(const Index& index, reference::Judge judge) {
    const reference::Cloud queries = reference::messy_cloud(75, 2);
    judge.queries = &queries;
    return reference::nearest_distances_fault(judge,
                                              nearest_distances(index, PointView(queries)).download<float>());
}

std::string thinning_fault(const Context& context) {
    const reference::Cloud points = reference::messy_cloud(601);
    const Array rows = voxel_thin(context, PointView(points), 0.75);
    return rows.download<std::int32_t>() == reference::voxel_thin(points, 0.75) ? "" : "wrong rows";
}

DeviceCheck sdf_check(std::string name, const reference::Mesh& mesh, SdfMethod method) {
    return {std::move(name), [=](const Context& context) {
                const Surface surface(context, PointView(mesh.vertices), mesh.triangles);
                const reference::Cloud points = reference::probes(mesh, 100);
                const auto values =
                    signed_distance(surface, PointView(points), {method}).distances().download<float>();
                if (method == SdfMethod::tree || method == SdfMethod::convex)
                    return reference::sdf_fault(mesh, points, values);
                const auto is_right = [&](const Vector3& point, float value) {
                    return std::abs(value - reference::vertex_distance(mesh, point)) < 1e-5;
                };
                return std::string(std::ranges::equal(points, values, is_right) ? "" : "wrong distances");
            }};
}

/// A cube that a triangle pierces, and a sample that faces one of its edges.
std::string gradient_fault(const Context& context) {
    const reference::Mesh mesh =
        reference::cube().add({{{0.3, 0.6, 0.5}, {0.3, 0.7, 2}, {0.2, 0.6, 2}}, {{0, 1, 2}}});
    const Surface surface(context, PointView(mesh.vertices), mesh.triangles);
    if (count_crossing_triangles(surface) != 1) return "wrong count of crossings";
    const Vector3 sample{4, 0.5, -4};
    const auto gradient = signed_distance(surface, Grid{{sample, sample}, {1, 1, 1}}, {.gradients = true})
                              .gradients()
                              .download<float>();
    return std::hypot(gradient[0] - 0.6, gradient[1], gradient[2] + 0.8) < 1e-5 ? "" : "wrong gradient";
}

}  // namespace

std::vector<DeviceCheck> device_checks() {
    reference::Mesh open = reference::torus(8, 5);
    open.triangles.resize(70);
    std::vector<DeviceCheck> checks{
        {"Morton codes, 32 bits", morton_fault<std::uint32_t>},
        {"Morton codes, 64 bits", morton_fault<std::uint64_t>},
        {"bitonic sort",
         [](const Context& context) { return sort_fault<std::uint64_t>(context, SortMethod::bitonic); }},
        {"radix sort",
         [](const Context& context) { return sort_fault<std::uint32_t>(context, SortMethod::radix); }},
        {"duplicates", duplicates_fault},
        knn_check("kNN, partitioned", {10, SearchMethod::partitioned}, false),
        knn_check("kNN, brute force", {10, SearchMethod::brute}, false),
        knn_check("kNN, separate queries, k = 40", {40}, true),
        search_check("radius search and count", radius_fault),
        density_check("density", {}),
        density_check("density, distinct points", {.measure = DensityMeasure::surface, .distinct = true}),
        search_check("normals", normals_fault),
        search_check("statistical outliers", statistical_outliers_fault),
        search_check("radius outliers", radius_outliers_fault),
        search_check("cloud-to-cloud distance", distance_fault),
        {"voxel thinning", thinning_fault},
        sdf_check("signed distance, open mesh", open, SdfMethod::tree),
        sdf_check("signed distance, convex mesh", reference::icosphere(1), SdfMethod::convex),
        sdf_check("nearest vertex, naive", reference::icosphere(1), SdfMethod::vertex_naive),
        sdf_check("nearest vertex, hill climb", reference::icosphere(1), SdfMethod::vertex_climb),
        {"mesh crossings and gradients", gradient_fault},
    };
    for (const auto family : {network_checks, site_checks, sparse_checks})
        std::ranges::move(family(), std::back_inserter(checks));
    return checks;
}

}  // namespace cli
