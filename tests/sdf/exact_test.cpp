#include <cmath>
#include <random>

#include "sdf/surfaces.hpp"

namespace pointcl::test {
namespace {

using reference::cube;

reference::Mesh tilted(reference::Mesh mesh, const Vector3& shift = {}) {
    const Pose pose = Pose::from_quaternion({0.3, -0.2, 0.5, 0.8}, shift);
    for (Vector3& vertex : mesh.vertices) vertex = pose.apply(vertex);
    return mesh;
}

reference::Mesh scaled(const reference::Mesh& mesh, const Vector3& scale) {
    return reference::Mesh().add(mesh, scale);
}

TEST_CASE("small meshes, by each exact method" * doctest::test_suite("small")) {
    reference::Mesh open = reference::torus(6, 4);
    open.triangles.resize(40);
    check_exact(open, {}, 4);
    check_exact(reference::icosphere(1), {.method = SdfMethod::convex}, 4);
}

TEST_CASE("a cube's distances where rays run through its edges") {
    for (const SdfMethod method : {SdfMethod::tree, SdfMethod::convex}) {
        const auto values =
            distances_at(surface_of(cube()), {{-1, -1, 0}, {-1, -1, -1}, {0.5, 0.5, 0.5}, {0.5, 0.25, 1}},
                         {.method = method});
        CHECK(values[0] == doctest::Approx(std::sqrt(2)));
        CHECK(values[1] == doctest::Approx(std::sqrt(3)));
        CHECK(values[2] == -0.5F);
        CHECK(values[3] == 0);
        CHECK(!std::signbit(values[3]));
        check_exact(cube(), {.method = method});  // the grid lies on its faces
    }
}

TEST_CASE("closed meshes") {
    check_exact(reference::torus(24, 11));
    check_exact(tilted(reference::torus(9, 5), {500'000, 5'400'000, 300}));
    check_exact(scaled(reference::torus(9, 5), {1e-12, 1e-12, 1e-12}));
    check_exact(scaled(reference::torus(9, 5), {1e12, 1e12, 1e12}));
}

TEST_CASE("slivers and blades keep their sign") {
    check_exact(tilted(scaled(reference::cylinder(200), {0.01, 0.01, 1})), {.method = SdfMethod::tree});
    check_exact(tilted(scaled(reference::torus(5, 40), {1, 1, 1e-3})));
}

TEST_CASE("bodies that overlap, touch, or have a cavity") {
    check_exact(cube().add(cube(), {1, 1, 1}, {0.5, 0.5, 0.5}));
    check_exact(cube().add(cube(), {1, 1, 1}, {1, 0, 0}));
    check_exact(cube().add(cube(), {-0.5, 0.5, 0.5}, {0.75, 0.25, 0.25}));  // mirrored, so it faces inward
}

TEST_CASE("open meshes take the sign of the winding number") {
    reference::Mesh box = cube();
    box.triangles.resize(10);
    CHECK(distances_at(surface_of(box), {{0.5, 0.5, 0.5}})[0] == -0.5F);
    check_exact(box);
    check_exact(tilted(box));

    reference::Mesh sieve = reference::icosphere(3);
    std::mt19937 random(1);
    std::erase_if(sieve.triangles, [&](const Triangle&) { return random() % 4 == 0; });
    check_exact(sieve);

    reference::Mesh bowl = reference::icosphere(4);
    std::erase_if(bowl.triangles,
                  [&](const Triangle& triangle) { return bowl.vertices[triangle[0]][2] > 0.4; });
    check_exact(bowl, {}, 9);
}

TEST_CASE("triangles that share no vertex exactly") {
    const reference::Mesh whole = reference::torus(16, 8);
    reference::Mesh soup;
    std::mt19937 random(1);
    for (const auto& [a, b, c] : whole.triangles) {
        soup.add({{whole.vertices[a], whole.vertices[b], whole.vertices[c]}, {{0, 1, 2}}}, {1, 1, 1},
                 {1e-8 * static_cast<double>(random() % 1000), 0, 0});
    }
    check_exact(soup);
}

TEST_CASE("a sheet is negative underneath") {
    const reference::Mesh ground = reference::terrain(12);
    check_exact(ground, {.sign = SdfSign::sheet});
    reference::Cloud points;
    for (const auto& [x, y, z] : ground.vertices) {
        if (x == 0 || x == 1 || y == 0 || y == 1) continue;
        points.insert(points.end(), {{x, y, z - 1e-4}, {x, y, z + 1e-4}, {x, y, z - 5}, {x, y, z + 5}});
    }
    const auto values = distances_at(surface_of(ground), points, {.sign = SdfSign::sheet});
    for (std::size_t row = 0; row < values.size(); ++row) CHECK((values[row] < 0) == (row % 2 == 0));
}

TEST_CASE("no sign, if so asked") {
    CHECK(distances_at(surface_of(cube()), {{0.5, 0.5, 0.5}}, {.sign = SdfSign::none})[0] == 0.5F);
}

TEST_CASE("triangles without area are lines and points") {
    check_exact({{{0, 0, 0}, {1, 1, 1}, {0.25, 0.25, 0.25}, {1, 0, 0.5}}, {{0, 1, 2}, {3, 3, 3}, {3, 0, 0}}});
    CHECK(distances_at(surface_of({{{1, 2, 3}}, {{0, 0, 0}}}), {{1, 2, 5}})[0] == 2);
}

TEST_CASE("climbing gives the exact distance") {
    const SdfOptions climb{.method = SdfMethod::convex};
    check_exact(reference::icosphere(2), climb, 21);
    check_exact(reference::icosphere(2), {.method = SdfMethod::convex, .warm_start = false});
    check_exact(reference::icosphere(4), climb, 9);  // too large for local memory
    check_exact(tilted(scaled(reference::icosphere(2), {1, 0.3, 0.002})), climb);
    check_exact(tilted(reference::cylinder(20)), climb);
    check_exact(tilted(scaled(reference::cylinder(300), {0.01, 0.01, 1})), climb);
    for (unsigned seed = 1; seed <= 5; ++seed) {
        const Mesh hull = convex_hull(PointView(reference::probes(cube(), 4 + 60 * (seed - 1), seed)));
        check_exact({hull.vertices, hull.triangles}, climb);
    }
}

TEST_CASE("samples from afar keep their relative precision") {
    const reference::Mesh mesh = reference::icosphere(3);
    for (const double far : {6.0, 1e2, 1e5, 1e12}) {
        const reference::Cloud points =
            reference::grid_samples({-far, -far, -far}, {far, far, far}, {4, 4, 4});
        for (const SdfMethod method : {SdfMethod::tree, SdfMethod::convex}) {
            const auto values = distances_at(surface_of(mesh), points, {.method = method});
            for (std::size_t row = 0; row < points.size(); ++row)
                CHECK(values[row] ==
                      doctest::Approx(reference::surface_distance(mesh, points[row])).epsilon(1e-6));
        }
    }
}

TEST_CASE("a band cuts distances off, and keeps their sign") {
    for (const reference::Mesh& mesh :
         {reference::torus(16, 8), reference::icosphere(2), reference::terrain(6)}) {
        const Surface surface = surface_of(mesh);
        const Grid grid = grid_around(surface, 40);
        const SdfMethod method = surface.facts().convex ? SdfMethod::convex : SdfMethod::tree;
        const auto whole = signed_distance(surface, grid, {.method = method}).distances().download<float>();
        for (const float band : {0.01F, 0.25F}) {
            const auto cut = signed_distance(surface, grid, {.method = method, .band = band})
                                 .distances()
                                 .download<float>();
            std::size_t wrong = 0;
            for (std::size_t row = 0; row < whole.size(); ++row)
                wrong += !(std::abs(cut[row] - std::clamp(whole[row], -band, band)) < 1e-6F &&
                           std::abs(cut[row]) <= band);
            CHECK(wrong == 0);
        }
    }
}

TEST_CASE("the judge notices a wrong distance and a wrong sign") {
    const reference::Cloud centre{{0.5, 0.5, 0.5}};
    CHECK(reference::sdf_fault(cube(), centre, std::vector{-0.5F}) == "");
    for (const float wrong : {0.5F, -0.5001F, NAN})
        CHECK(reference::sdf_fault(cube(), centre, std::vector{wrong}) != "");
}

}  // namespace
}  // namespace pointcl::test
