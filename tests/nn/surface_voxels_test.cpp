#include <algorithm>
#include <cmath>
#include <random>

#include <doctest/doctest.h>

#include <pointcl/mesh_file.hpp>

#include "nn/grids.hpp"
#include "reference/meshes.hpp"
#include "support/contexts.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

using namespace pointcl;
using namespace pointcl::test;
using namespace pointcl::test::grids;

namespace {

/// Triangles, lines and dots, for each cloud.
using Pieces = std::vector<std::vector<reference::Cloud>>;

/// The sites lie between those of voxels shrunk a little and grown a little.
void check_touched(const Voxels& voxels, const Pieces& pieces, const Placement& placement) {
    std::set<Site> surely, perhaps;
    for (std::int64_t cloud = 0; cloud < std::ssize(pieces); ++cloud) {
        for (const reference::Cloud& corners : pieces[cloud]) {
            reference::grids::add_touched(surely, plain(placement), corners, cloud, -1e-6);
            reference::grids::add_touched(perhaps, plain(placement), corners, cloud, 1e-4);
        }
    }
    const std::vector<Site> found = listed(voxels.sites);
    REQUIRE(std::ranges::adjacent_find(found, std::greater_equal{}) == found.end());
    CHECK(!surely.empty());
    CHECK(std::ranges::includes(found, surely));
    CHECK(std::ranges::includes(perhaps, found));
    CHECK(voxels.sites.offsets().size() == pieces.size() + 1);
    CHECK(voxels.features.download<float>() == std::vector<float>(found.size(), 1));
}

void check_meshes(const Context& context, const std::vector<Mesh>& meshes, const Placement& placement) {
    Pieces pieces;
    for (const Mesh& mesh : meshes) {
        auto& triangles = pieces.emplace_back();
        for (const auto& [a, b, c] : mesh.triangles)
            triangles.push_back({mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});
    }
    check_touched(voxelize(context, meshes, placement), pieces, placement);
}

Mesh mesh_of(const reference::Mesh& mesh) {
    return {mesh.vertices, mesh.triangles};
}

Mesh triangle(const Vector3& a, const Vector3& b, const Vector3& c) {
    return {{a, b, c}, {{0, 1, 2}}};
}

}  // namespace

TEST_CASE("a mesh's sites are those that its surface touches" * doctest::test_suite("small")) {
    for (const std::string& layout : layouts)
        check_meshes(shared_context(layout), {{}, mesh_of(reference::icosphere(0))},
                     centred({.size = {5}}, 0.37));
}

TEST_CASE("meshes are voxelised on each lattice, inside a grid and across its bounds") {
    const std::vector meshes{mesh_of(reference::torus(12, 7)), Mesh{}, mesh_of(reference::cylinder(9))};
    for (const Lattice lattice : lattices) {
        for (const std::size_t dimensions : {2, 3}) {
            check_meshes(shared_context(layouts[0]), meshes,
                         {{dimensions, lattice}, 0.031, {0.01, 0.02, 0.03}});
            check_meshes(shared_context(layouts[1]), meshes, centred({dimensions, lattice, {37}}, 0.06));
        }
    }
}

TEST_CASE("a face that lies between two layers of voxels takes the upper one") {
    const std::vector cube{mesh_of(reference::cube())};
    CHECK(voxelize(shared_context(), cube, {.voxel_size = 1.0 / 32}).sites.size() ==
          33 * 33 * 33 - 31 * 31 * 31);
}

TEST_CASE("huge, thin, flat and distant triangles are voxelised") {
    const Context& context = shared_context();
    check_meshes(context, {triangle({-1e8, -2e8, 3.3}, {3e8, -1e8, 9.1}, {0, 4e8, 14.2})}, {{.size = {40}}});
    const Vector3 a{0.3, 0.4, 0.2}, b{5000.7, -3100.1, 977.3}, beside{5000.7, -3100.1, 977.301};
    check_meshes(context, {triangle(a, b, beside), triangle(a, b, b), triangle(a, b, a), triangle(b, b, b)},
                 {});
    const Mesh here = triangle({0.1, 0.2, 0.3}, {0.3, 0.1, 0.2}, {0.2, 0.4, 0.1});
    const Mesh there =
        triangle({637000.1, 6851000.2, 900.3}, {637000.6, 6851000, 900}, {637000, 6851000.7, 900.1});
    check_meshes(context, {here, there}, {.voxel_size = 0.0101});

    const std::vector vast{triangle({}, {1e6, 0, 0}, {0, 1e6, 0})};
    check_error([&] { voxelize(context, vast, {}); }, ErrorCode::unsupported, {"5e+11 voxels", "2^28"});
    check_error([&] { voxelize(context, vast, {.voxel_size = 1e-4}); }, ErrorCode::unsupported,
                {"vertex 1 of mesh 0", "2^30"});
}

TEST_CASE("triangles outside or with an invalid corner give no sites, and a missing corner is an error") {
    const Context& context = shared_context();
    std::vector meshes{triangle({}, {1, NAN, 0}, {0, 1, 0}), triangle({9, 0, 0}, {9, 1, 0}, {9, 0, 1})};
    CHECK(voxelize(context, meshes, {{.size = {9}}}).sites.offsets() == Offsets{0, 0, 0});
    CHECK(voxelize(context, std::span<const Mesh>(), {}).sites.offsets() == Offsets{0});
    meshes[1].triangles.push_back({0, 3, 1});
    check_error([&] { voxelize(context, meshes, {}); }, ErrorCode::invalid_data,
                {"triangle 1 of mesh 1", "vertex 3"});
}

TEST_CASE("a drawing's sites are those that its lines pass through") {
    std::mt19937 random(1);
    std::uniform_real_distribution place(-30.0, 30.0);
    std::vector<std::vector<Polyline>> drawings{{Polyline(7), Polyline(1), {}}, {}, {Polyline(20)}};
    Pieces pieces;
    for (std::vector<Polyline>& drawing : drawings) {
        auto& lines = pieces.emplace_back();
        for (Polyline& line : drawing) {
            for (std::size_t i = 0; i < line.size(); ++i) {
                line[i] = {place(random), place(random), place(random)};
                lines.push_back({line[i], line[i ? i - 1 : 0]});
            }
        }
    }
    for (const Lattice lattice : lattices) {
        for (const Placement& placement : {Placement{{3, lattice}}, centred({2, lattice, {40}})})
            check_touched(voxelize(shared_context(), drawings, placement), pieces, placement);
    }

    const std::vector<std::vector<Polyline>> broken{{{{0, 0, 0}, {NAN, 0, 0}, {3, 0, 0}, {4.5, 0, 0}}}};
    CHECK(listed(voxelize(shared_context(), broken, {}).sites) == std::vector<Site>{{0, 0}, {0, 3}, {0, 4}});
}

TEST_CASE("real meshes are voxelised as by the reference" * doctest::skip(no_real_data())) {
    std::vector<Mesh> meshes;
    for (const auto& entry : std::filesystem::directory_iterator(real_data() / "labelled/shrec_16/ants/test"))
        meshes.push_back(io::read_mesh(entry.path()));
    for (const Lattice lattice : lattices) check_meshes(shared_context(), meshes, {{3, lattice}, 0.02});
}
