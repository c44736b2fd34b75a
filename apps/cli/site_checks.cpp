// The device checks of sites, rule books and voxels.

#include <algorithm>

#include <pointcl/voxels.hpp>

#include "device_checks.hpp"
#include "reference/clouds.hpp"
#include "reference/grids.hpp"
#include "reference/meshes.hpp"

namespace cli {
namespace {

using namespace pointcl;
namespace grids = reference::grids;
using Rows = std::vector<std::int32_t>;

std::vector<grids::Site> listed(const Sites& sites) {
    return grids::to_sites(sites.coordinates().download<std::int32_t>(), 3, sites.offsets());
}

/// Two clouds, in no order, and one moved by `distance` along each axis.
std::string rules_fault(const Context& context, int distance) {
    std::vector<Sites> clouds;
    for (const int low : {-2, distance}) {
        Rows coordinates;
        for (const grids::Site& site : grids::random_sites({}, {12}, low, low + 3))
            coordinates.insert(coordinates.end(), site.begin() + 1, site.begin() + 4);
        clouds.emplace_back(Array::upload(context, coordinates, {12, 3}));
    }
    const Sites sites = Sites::join(clouds);
    const RuleBook book(sites, Filter{.stride = {2}, .padding = {1}});
    const grids::Rules expected =
        grids::rules(listed(sites), {{3, 3, 3}, {2, 2, 2}, {1, 1, 1}, {1, 1, 1}}, {});
    if (listed(book.output()) != expected.outputs) return "wrong output sites";
    if (book.rows().download<std::int32_t>() != expected.rows || book.pairs() != expected.pairs)
        return "wrong pairs";
    return book.inverse().rows().download<std::int32_t>() == expected.inverse_rows ? "" : "wrong inverse";
}

std::string points_fault(const Context& context) {
    const reference::Cloud points = reference::even_cloud(60);
    const Array ones = Array::upload(context, std::vector<float>(points.size(), 1), {points.size(), 1});
    const Voxels voxels =
        voxelize(Batch(Points(context, PointView(points))), {.voxel_size = 0.3}, {ones, Reduction::sum});
    const std::vector<grids::Site> sites = listed(voxels.sites);
    const Rows rows = voxels.site_of_point->download<std::int32_t>();
    std::vector<float> counts(sites.size());
    for (std::size_t point = 0; point < points.size(); ++point) {
        const auto row = static_cast<std::size_t>(rows[point]);
        if (row >= sites.size() || sites[row] != grids::site_at({.voxel_size = 0.3}, points[point], 0))
            return "wrong sites";
        ++counts[row];
    }
    return voxels.features.download<float>() == counts ? "" : "wrong features";
}

std::string mesh_fault(const Context& context) {
    const reference::Mesh ball = reference::icosphere(0);
    const Vector3 origin{0.11, 0.07, 0.03};
    std::set<grids::Site> expected;
    for (const auto& [a, b, c] : ball.triangles)
        add_touched(expected, grids::Placement{{}, 0.4, origin},
                    {ball.vertices[a], ball.vertices[b], ball.vertices[c]}, 0, 0);
    const std::vector<Mesh> meshes{{ball.vertices, ball.triangles}};
    const Voxels voxels = voxelize(context, meshes, {{}, 0.4, origin});
    return std::ranges::equal(listed(voxels.sites), expected) ? "" : "wrong sites";
}

std::string frames_fault(const Context& context) {
    const std::vector<float> film{0, 0, 0, 0, 1, 5, 0, 0, 1, 5, -3, 2};
    const Voxels voxels = frame_differences(Array::upload(context, film, {3, 2, 2, 1}), 2, {.size = {2}});
    if (listed(voxels.sites) != std::vector<grids::Site>{{0, 0, 0, 1}, {0, 1, 1, 0}}) return "wrong sites";
    return voxels.features.download<float>() == std::vector<float>{5, -3} ? "" : "wrong features";
}

}  // namespace

std::vector<DeviceCheck> site_checks() {
    return {
        {"rule books", [](const Context& context) { return rules_fault(context, 0); }},
        {"rule books, distant sites", [](const Context& context) { return rules_fault(context, 1 << 24); }},
        {"voxels of points", points_fault},
        {"voxels of a mesh", mesh_fault},
        {"differences of frames", frames_fault},
    };
}

}  // namespace cli
