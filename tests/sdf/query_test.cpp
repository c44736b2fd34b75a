#include <algorithm>
#include <cmath>
#include <future>

#include "sdf/surfaces.hpp"
#include "support/errors.hpp"

namespace pointcl::test {
namespace {

using reference::cube;

constexpr SdfOptions everything{
    .gradients = true, .closest_points = true, .triangles = true, .objects = true};

reference::Mesh posed(reference::Mesh mesh, const Pose& pose) {
    for (Vector3& vertex : mesh.vertices) vertex = pose.apply(vertex);
    return mesh;
}

double signed_reference(const reference::Mesh& mesh, const Vector3& point) {
    return (reference::winding_number(mesh, point) > 0.5 ? -1 : 1) * reference::surface_distance(mesh, point);
}

/// Each result must agree with the reference, and with the others.
void check_scene(const std::vector<reference::Mesh>& meshes, const reference::Cloud& points,
                 const SignedDistances& found) {
    constexpr double tolerance = 1e-5;
    const auto distances = found.distances().download<float>(),
               gradients = found.gradients().download<float>();
    const auto closest = found.closest_points().download<float>();
    const auto triangles = found.triangles().download<std::int32_t>(),
               objects = found.objects().download<std::int32_t>();
    REQUIRE(distances.size() == points.size());
    for (std::size_t row = 0; row < points.size(); ++row) {
        double least = INFINITY;
        for (const reference::Mesh& mesh : meshes)
            least = std::min(least, signed_reference(mesh, points[row]));
        REQUIRE(std::abs(distances[row] - least) < tolerance);
        const reference::Mesh& mesh = meshes.at(objects[row]);
        REQUIRE(std::abs(reference::triangle_distance(mesh, triangles[row], points[row]) - std::abs(least)) <
                tolerance);
        Vector3 foot{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            foot[axis] = found.origin()[axis] + closest[3 * row + axis];
            REQUIRE(std::abs(foot[axis] + least * gradients[3 * row + axis] - points[row][axis]) < tolerance);
        }
        REQUIRE(reference::triangle_distance(mesh, triangles[row], foot) < tolerance);
        REQUIRE(std::hypot(gradients[3 * row], gradients[3 * row + 1], gradients[3 * row + 2]) ==
                doctest::Approx(1));
    }
}

void check_moving_scene(std::size_t side) {
    const std::vector<reference::Mesh> meshes{reference::torus(8, 5), cube(), reference::icosphere(1)};
    const Vector3 site{500'000, 5'400'000, 300};
    const Grid grid{{{site[0] - 2, site[1] - 2, site[2] - 1}, {site[0] + 3, site[1] + 2, site[2] + 2}},
                    {side, side + 1, side + 2}};
    const reference::Cloud points = samples_of(grid);
    for (const std::string& layout : layouts) {
        Scene scene;
        for (const reference::Mesh& mesh : meshes)
            scene.push_back({surface_of(mesh, shared_context(layout))});
        for (const double time : {0.1, 0.9}) {
            std::vector<reference::Mesh> placed;
            for (std::size_t i = 0; i < scene.size(); ++i) {
                const double turn = time * static_cast<double>(i);
                scene[i].pose =
                    Pose::from_quaternion({turn, 0.2, -time, 1}, {site[0] + turn, site[1], site[2] + time});
                placed.push_back(posed(meshes[i], scene[i].pose));
            }
            check_scene(placed, points,
                        time < 0.5 ? signed_distance(scene, grid, everything)
                                   : signed_distance(scene, PointView(points), everything));
        }
    }
}

TEST_CASE("a small scene with every result" * doctest::test_suite("small")) {
    check_moving_scene(2);
}

TEST_CASE("a scene of overlapping objects follows its poses") {
    check_moving_scene(15);
}

TEST_CASE("on the surface the gradient is the normal") {
    const reference::Cloud points{{0.3, 0.6, 1}, {0, 0.2, 0.6}};
    CHECK(signed_distance(surface_of(cube()), PointView(points), everything).gradients().download<float>() ==
          std::vector<float>{0, 0, 1, -1, 0, 0});
}

TEST_CASE("invalid points, and points beyond the band") {
    const reference::Cloud points{
        {NAN, 0, 0}, {0.5, 0.5, 0.5}, {0, INFINITY, 0}, {9, 9, 9}, {0.5, 0.2, 1.125}};
    SdfOptions options = everything;
    options.band = 0.25;
    for (const std::string& layout : layouts) {
        const Surface surface = surface_of(cube(), shared_context(layout));
        const SignedDistances found =
            signed_distance({{surface, {.translation = {3, 0, 0}}}, {surface}}, PointView(points), options);
        const auto distances = found.distances().download<float>(),
                   gradients = found.gradients().download<float>();
        CHECK((std::isnan(distances[0]) && std::isnan(distances[2]) && std::isnan(gradients[0])));
        CHECK(std::tuple(distances[1], distances[3], distances[4]) == std::tuple(-0.25F, 0.25F, 0.125F));
        CHECK(found.objects().download<std::int32_t>() == std::vector{-1, -1, -1, -1, 1});
        CHECK(found.triangles().download<std::int32_t>() == std::vector{-1, -1, -1, -1, 10});
        CHECK(std::vector(gradients.begin() + 9, gradients.end()) == std::vector<float>{0, 0, 0, 0, 0, 1});
        CHECK(std::ranges::count_if(found.closest_points().download<float>(),
                                    [](float v) { return std::isnan(v); }) == 12);
        for (const SdfMethod method :
             {SdfMethod::tree, SdfMethod::convex, SdfMethod::vertex_naive, SdfMethod::vertex_climb})
            CHECK(std::isnan(distances_at(surface, {{NAN, NAN, NAN}}, {.method = method})[0]));
    }
}

TEST_CASE("grids of every shape, and empty input") {
    const reference::Mesh mesh = reference::torus(8, 5);
    const Surface surface = surface_of(mesh);
    for (const std::size_t x : {0, 1, 2, 9}) {
        for (const std::size_t y : {1, 3, 10}) {
            for (const std::size_t z : {1, 5, 300}) {
                const Grid grid{{{-1, -0.2, -0.1}, {2, 1, 1}}, {x, y, z}};
                const Array values = signed_distance(surface, grid).distances();
                CHECK(values.shape() == Shape{x, y, z});
                CHECK(reference::sdf_fault(mesh, samples_of(grid), values.download<float>()) == "");
            }
        }
    }
    CHECK(signed_distance(surface, PointView(), everything).gradients().shape() == Shape{0, 3});
}

TEST_CASE("points that are on the device already") {
    const reference::Cloud points = reference::probes(cube(), 100);
    const SignedDistances found = signed_distance(
        surface_of(cube()), Points(shared_context(), PointView(points), {3, 2, 1}), everything);
    CHECK(found.origin() == Vector3{3, 2, 1});
    check_scene({cube()}, points, found);
}

TEST_CASE("a grid beyond the memory budget is made in pieces") {
    const reference::Mesh mesh = reference::torus(6, 4);
    for (const std::size_t budget : {40'000, 300'000}) {
        const Context context({.memory_budget = budget});
        const Surface surface = surface_of(mesh, context);
        const Grid grid{{{-2, -2, -1}, {2, 2, 1}}, {37, 25, 21}};
        check_scene({mesh}, samples_of(grid), signed_distance(surface, grid, everything));
        CHECK(context.peak_memory() <= budget);
        check_error(
            [&] {
                signed_distance(surface, Grid{grid.bounds, {2, 1000, 1000}});
            },
            ErrorCode::out_of_memory, {"budget"});
    }
    check_error(
        [&] {
            signed_distance(surface_of(mesh), Grid{{}, {10'000, 10'000, 10'000}});
        },
        ErrorCode::out_of_memory);
}

TEST_CASE("progress rises through the objects, and can cancel") {
    std::vector<double> fractions;
    double cancel_from = 2;
    const Context context({.progress = [&](std::string_view stage, double fraction) {
        if (stage == "sdf") fractions.push_back(fraction);
        return fraction < cancel_from;
    }});
    const Scene scene(3, {surface_of(cube(), context)});
    const Grid grid = grid_around(scene[0].surface, 50);
    signed_distance(scene, grid, everything);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(fractions.back() == doctest::Approx(1));
    cancel_from = 0.5;
    check_error([&] { signed_distance(scene, grid); }, ErrorCode::cancelled);
}

TEST_CASE("threads share a surface, and get the same bits") {
    const Surface surface = surface_of(reference::icosphere(2));
    const auto ask = [&] {
        return signed_distance(surface, grid_around(surface, 40), {SdfMethod::convex})
            .distances()
            .download<float>();
    };
    auto other = std::async(std::launch::async, ask);
    CHECK(ask() == other.get());
}

TEST_CASE("the nearest vertex, by trying all and by climbing" * doctest::test_suite("small")) {
    const reference::Mesh mesh = reference::icosphere(1);
    for (const std::string& layout : layouts) {
        const Surface surface = surface_of(mesh, shared_context(layout));
        const Grid grid = grid_around(surface, 6);
        const reference::Cloud points = samples_of(grid);
        for (const SdfOptions& options :
             {SdfOptions{SdfMethod::vertex_naive}, SdfOptions{SdfMethod::vertex_climb},
              SdfOptions{.method = SdfMethod::vertex_climb, .warm_start = false}}) {
            const auto values = signed_distance(surface, grid, options).distances().download<float>();
            for (std::size_t row = 0; row < points.size(); ++row)
                REQUIRE(values[row] == doctest::Approx(reference::vertex_distance(mesh, points[row])));
        }
    }
}

TEST_CASE("a climb along edges can stop short on a convex mesh") {
    // Vertex 0 is a pole of a flat lens, and the other pole is not its neighbour.
    const reference::Mesh lens = reference::Mesh().add(reference::icosphere(0), {1, 1, 0.01});
    const reference::Cloud below{{0, 0, -0.02}};
    CHECK(distances_at(surface_of(lens), below, {SdfMethod::vertex_naive})[0] == doctest::Approx(0.01));
    CHECK(distances_at(surface_of(lens), below, {SdfMethod::vertex_climb})[0] == doctest::Approx(0.03));
}

TEST_CASE("vertices of several large meshes") {
    const reference::Mesh mesh = reference::icosphere(5);  // too large for local memory
    const Scene scene{{surface_of(mesh)}, {surface_of(mesh), {.translation = {3, 0, 0}}}};
    const reference::Cloud points{{0, 0, 2}, {3, 0, -1.5}};
    for (const SdfMethod method : {SdfMethod::vertex_naive, SdfMethod::vertex_climb}) {
        const SignedDistances found =
            signed_distance(scene, PointView(points), {.method = method, .objects = true});
        CHECK(found.distances().download<float>() == std::vector{1.0F, 0.5F});
        CHECK(found.objects().download<std::int32_t>() == std::vector{0, 1});
    }
}

TEST_CASE("a query that makes no sense is refused") {
    const Surface surface = surface_of(cube());
    const Grid grid = grid_around(surface, 2);
    const auto refuses = [](const Scene& scene, const Grid& samples, const SdfOptions& options,
                            const std::string& word, ErrorCode code = ErrorCode::invalid_argument) {
        check_error([&] { signed_distance(scene, samples, options); }, code, {word});
    };
    refuses({}, grid, {}, "no mesh");
    refuses({{surface}}, grid, {.band = 0}, "band");
    refuses({{surface}}, grid, {.band = NAN}, "band");
    refuses({{surface}}, grid, {.method = SdfMethod::vertex_climb, .gradients = true}, "vertex methods");
    refuses({{surface}}, {{{1, 0, 0}, {0, 1, 1}}, {2, 2, 2}}, {}, "bounds");
    refuses({{surface}}, {{{NAN, 0, 0}, {1, 1, 1}}, {2, 2, 2}}, {}, "bounds");
    refuses({{surface}}, {{}, {1 << 22, 1 << 22, 1 << 20}}, {}, "limit", ErrorCode::unsupported);
    refuses({{surface}, {surface, {{{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}}}}}, grid, {}, "object 1");
    refuses({{surface, {{{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}}}}}, grid, {}, "rigid");
    refuses({{surface, {.translation = {NAN, 0, 0}}}}, grid, {}, "rigid");
    refuses({{surface}, {surface_of(cube(), shared_context(layouts[1]))}}, grid, {}, "contexts");
    refuses({{surface_of(reference::torus(6, 4))}}, grid, {SdfMethod::convex}, "not convex",
            ErrorCode::invalid_data);
    check_error([&] { std::ignore = signed_distance(surface, grid).gradients(); },
                ErrorCode::invalid_argument, {"gradients"});
}

}  // namespace
}  // namespace pointcl::test
