#include <algorithm>
#include <cmath>

#include "reference/clouds.hpp"
#include "sdf/surfaces.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using reference::cube;

float at_centre(const Surface& surface) {
    return distances_at(surface, {{0.5, 0.5, 0.5}})[0];
}

TEST_CASE("a clean mesh has no faults, whether or not its triangles share vertices") {
    reference::Mesh apart{{{7, 7, 7}}};  // which no triangle uses
    const reference::Mesh whole = cube();
    for (const auto& [a, b, c] : whole.triangles)
        apart.add({{whole.vertices[a], whole.vertices[b], whole.vertices[c]}, {{0, 1, 2}}});
    apart.vertices[1] = {-0.0, 0, 0};
    const MeshFacts facts = surface_of(apart).facts();
    CHECK(std::tuple(facts.vertices, facts.triangles, facts.closed, facts.convex) ==
          std::tuple(8, 12, true, true));
    CHECK(facts.box.max == Vector3{1, 1, 1});
    CHECK(facts.open_edges + facts.non_manifold_edges + facts.degenerate_triangles +
              facts.duplicate_triangles + facts.flipped_triangles + facts.inside_out ==
          0);
}

TEST_CASE("a cube without its top has 4 open edges") {
    reference::Mesh mesh = cube();
    mesh.triangles.resize(10);
    const MeshFacts facts = surface_of(mesh).facts();
    CHECK(std::tuple(facts.open_edges, facts.closed, facts.convex) == std::tuple(4, false, false));
}

TEST_CASE("faces that are also present reversed enclose nothing") {
    reference::Mesh mesh = cube();
    for (const auto& [a, b, c] : cube().triangles) mesh.triangles.push_back({a, c, b});
    const Surface surface = surface_of(mesh);
    CHECK(surface.facts().duplicate_triangles == 12);
    CHECK(surface.facts().non_manifold_edges == 18);
    CHECK(at_centre(surface) == 0.5F);
}

TEST_CASE("faces without area are counted, and change nothing") {
    reference::Mesh mesh = cube();
    mesh.vertices.push_back({0.5, 0, 0});
    mesh.triangles.insert(mesh.triangles.end(), {{0, 0, 1}, {2, 2, 2}, {0, 8, 1}});
    CHECK(surface_of(mesh).facts().degenerate_triangles == 3);
    CHECK(at_centre(surface_of(mesh)) == -0.5F);
    check_exact(mesh);
}

TEST_CASE("faces that point the wrong way are turned") {
    const reference::Mesh right = reference::torus(10, 6);
    const reference::Cloud points = reference::probes(right, 500);
    for (const std::size_t flipped : {1, 50, 100, 120}) {
        reference::Mesh mesh = right;
        for (std::size_t i = 0; i < flipped; ++i)
            std::swap(mesh.triangles[i * 7 % 120][0], mesh.triangles[i * 7 % 120][1]);
        const Surface surface = surface_of(mesh);
        CHECK(surface.facts().closed);
        CHECK(surface.facts().flipped_triangles == std::min(flipped, 120 - flipped));
        CHECK(surface.facts().inside_out == (flipped > 60));
        CHECK(reference::sdf_fault(right, points, distances_at(surface, points)) == "");
    }
}

TEST_CASE("a body with a hole can be inside out, but not a valley") {
    reference::Mesh mesh = reference::Mesh().add(reference::icosphere(2), {-1, 1, 1});
    mesh.triangles.pop_back();
    CHECK(surface_of(mesh).facts().inside_out);
    CHECK(at_centre(surface_of(mesh)) < 0);
    std::erase_if(mesh.triangles,
                  [&](const Triangle& triangle) { return mesh.vertices[triangle[0]][2] > 0; });
    CHECK(!surface_of(mesh).facts().inside_out);
}

TEST_CASE("a mirrored body among others is turned, and so is its cavity") {
    const reference::Mesh hollow = cube().add(cube(), {-0.5, 0.5, 0.5}, {0.75, 0.25, 0.25});
    const reference::Mesh scrap{{{9, 9, 9}, {9, 9.1, 9}, {9, 9, 9.1}}, {{0, 1, 2}}};
    const Surface surface = surface_of(cube().add(hollow, {-1, 1, 1}, {1.875, 0, 0}).add(scrap));
    CHECK(std::tuple(surface.facts().flipped_triangles, surface.facts().inside_out) == std::tuple(24, false));
    const auto values = distances_at(surface, {{0.9375, 0.5, 0.5}, {1.375, 0.5, 0.5}, {1.75, 0.5, 0.5}});
    CHECK(values[0] == doctest::Approx(-0.0625));  // where the two overlap
    CHECK(values[1] == doctest::Approx(0.25));
    CHECK(values[2] == doctest::Approx(-0.125));
}

TEST_CASE("as a sheet, a tunnel or a room is negative in its walls") {
    for (const double length : {2, 100}) {
        for (const bool has_ends : {false, true}) {
            reference::Mesh tunnel = reference::Mesh().add(reference::cylinder(32), {-1, 1, length});
            std::erase_if(tunnel.triangles,
                          [&](const Triangle& triangle) { return !has_ends && triangle[0] < 2; });
            const reference::Cloud points{{0, 0, length / 2}, {1.5, 0, length / 2}};
            for (const SdfMethod method : {SdfMethod::tree, has_ends ? SdfMethod::convex : SdfMethod::tree}) {
                const auto values = distances_at(surface_of(tunnel), points, {method, SdfSign::sheet});
                CHECK(values[0] > 0.99);
                CHECK(values[1] == doctest::Approx(-0.5));
            }
        }
    }
    const reference::Cloud on_floor{{-0.3, 0.6, 0}};
    const Surface room = surface_of(reference::Mesh().add(cube(), {-1, 1, 1}));
    CHECK(signed_distance(room, PointView(on_floor), {.sign = SdfSign::sheet, .gradients = true})
              .gradients()
              .download<float>()[2] == 1);
}

TEST_CASE("only convex meshes are called convex") {
    CHECK(surface_of(reference::icosphere(4)).facts().convex);
    CHECK(surface_of(reference::cylinder(100)).facts().convex);
    CHECK(!surface_of(reference::torus(8, 5)).facts().convex);
    CHECK(!surface_of(cube().add(cube(), {1, 1, 1}, {2, 0, 0})).facts().convex);
    // Each edge of this dent is flat to a millionth.
    reference::Mesh dented = reference::icosphere(5);
    for (auto& [x, y, z] : dented.vertices) z = z > 0 ? -1e-4 * z * z : z;
    CHECK(!surface_of(dented).facts().convex);
}

TEST_CASE("triangles that cross others are counted" * doctest::test_suite("small")) {
    const auto crossing = [](const reference::Mesh& mesh) {
        return count_crossing_triangles(surface_of(mesh));
    };
    CHECK(crossing(reference::torus(8, 5)) == 0);
    CHECK(crossing(cube().add({{{0.3, 0.6, 1}, {0.3, 0.7, 2}, {0.2, 0.6, 2}}, {{0, 1, 2}}})) ==
          0);  // it only touches
    CHECK(crossing(cube().add({{{0.3, 0.6, 0.5}, {0.3, 0.7, 2}, {0.2, 0.6, 2}}, {{0, 1, 2}}})) == 1);
    // A T-junction: an edge runs through the corner of a triangle.
    CHECK(crossing({{{0, 0, -1}, {0, 0, 1}, {-1, 0, 0}, {0, 0, 0}, {1, 1, 0}, {1, -1, 0}},
                    {{0, 1, 2}, {3, 4, 5}}}) == 0);
    CHECK(crossing(cube().add(cube(), {1, 1, 1}, {0.5, 0.5, 0.5})) >= 6);
}

TEST_CASE("a bad mesh is refused") {
    const auto refuses = [](const reference::Mesh& mesh, const std::string& words) {
        check_error([&] { surface_of(mesh); }, ErrorCode::invalid_data, {words});
    };
    refuses({cube().vertices, {}}, "no triangles");
    refuses({cube().vertices, {{0, 1, 2}, {0, 1, 8}}}, "triangle 1 has the vertex index 8");
    refuses({cube().vertices, {{0, -1, 2}}}, "index -1");
    refuses({{{0, 0, 0}, {1, NAN, 0}, {0, 1, 0}}, {{0, 1, 2}}}, "vertex 1");
    refuses({{{0, 0, 0}, {1, 0, 0}, {0, 1, -HUGE_VAL}}, {{0, 1, 2}}}, "vertex 2");
    check_error([&] { surface_of(reference::icosphere(3), Context({.memory_budget = 100'000})); },
                ErrorCode::out_of_memory, {"1280 triangles"});
}

TEST_CASE("a convex hull holds every point, faces outward, and is convex") {
    for (const reference::Cloud& points : {reference::torus(12, 7).vertices, reference::even_cloud(500),
                                           reference::lattice(5, 4, 3, 0.25, {5e5, 5e6, 0})}) {
        const Mesh hull = convex_hull(PointView(points));
        const MeshFacts facts = Surface(shared_context(), hull).facts();
        CHECK(std::tuple(facts.convex, facts.inside_out, facts.flipped_triangles) ==
              std::tuple(true, false, 0));
        for (const Vector3& vertex : hull.vertices) CHECK(std::ranges::count(points, vertex) == 1);
        const reference::Mesh mesh{hull.vertices, hull.triangles};
        for (const Vector3& point : points)
            CHECK((reference::surface_distance(mesh, point) < 1e-9 ||
                   reference::winding_number(mesh, point) > 0.5));
    }
    const auto refuses = [](const reference::Cloud& points, const std::string& words) {
        check_error([&] { convex_hull(PointView(points)); }, ErrorCode::invalid_data, {words});
    };
    refuses(reference::lattice(3, 3, 1, 1), "one plane");
    refuses(reference::Cloud(5), "one plane");
    refuses(reference::Cloud(3), "4 points");
    refuses({{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}, {0, 0, 1}}, "point 2");
}

}  // namespace
}  // namespace pointcl::test
