#include "survey/simulate/ray_caster.hpp"

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "survey/simulate/scenes.hpp"

using namespace pointcl;
using namespace pointcl::survey;

namespace {

bool inside(const Solid& solid, const Vector3& point) {
    const double z = (point[2] - solid.centre[2]) / solid.half_size[2];
    const double dx = point[0] - solid.centre[0];
    const double dy = point[1] - solid.centre[1];
    if (std::abs(z) > 1 || std::abs(dx) > solid.half_size[0] + solid.half_size[1]) return false;
    const double x = (dx * std::cos(solid.yaw) + dy * std::sin(solid.yaw)) / solid.half_size[0];
    const double y = (dy * std::cos(solid.yaw) - dx * std::sin(solid.yaw)) / solid.half_size[1];
    if (solid.shape == Shape::ellipsoid) return x * x + y * y + z * z <= 1;
    if (solid.shape == Shape::cylinder) return x * x + y * y <= 1;
    return std::abs(x) <= 1 && std::abs(y) <= (solid.shape == Shape::gable ? (1 - z) / 2 : 1);
}

double ground_at(const World& world, double x, double y) {
    const double size = world.cell_size;
    const double left = size * std::floor(x / size);
    const double front = size * std::floor(y / size);
    const auto along_x = [&](double row) {
        return std::lerp(world.height(left, row), world.height(left + size, row), (x - left) / size);
    };
    return std::lerp(along_x(front), along_x(front + size), (y - front) / size);
}

bool in_anything(const World& world, const Vector3& point, bool count_foliage = false) {
    if (std::abs(point[0]) > world.half_width || std::abs(point[1]) > world.half_depth) return false;
    return point[2] < ground_at(world, point[0], point[1]) ||
           std::ranges::any_of(world.solids, [&](const Solid& solid) {
               return (count_foliage || solid.material.foliage == 0) && inside(solid, point);
           });
}

World flat_world() {
    return {.half_width = 20,
            .half_depth = 20,
            .height = [](double, double) { return 0.0; },
            .cover = [](double, double) { return Material{}; }};
}

}  // namespace

TEST_CASE("a hit lies on a surface, and small steps along the ray find nothing before it") {
    Random random(5);
    for (const World& world : {yard_world(Random(1)), street_world(Random(2)), village_world(Random(3))}) {
        const RayCaster caster(world);
        int on_solids = 0;
        for (int trial = 0; trial < 250; ++trial) {
            Ray ray{{random.uniform(-40, 40), random.uniform(-28, 28), 0}};
            ray.origin[2] = world.height(ray.origin[0], ray.origin[1]) + random.uniform(1, 14);
            if (in_anything(world, ray.origin)) continue;
            // Aimed near a solid, or else along an axis, where the walk through the grid divides by zero.
            const Vector3 target =
                std::ranges::min(world.solids, {}, [&](const Solid& solid) {
                    return std::hypot(solid.centre[0] - ray.origin[0], solid.centre[1] - ray.origin[1]);
                }).centre;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                ray.direction[axis] = target[axis] - ray.origin[axis] + random.uniform(-2, 2);
            }
            if (trial % 10 < 3)
                ray.direction = {-1.0 * (trial % 10 == 0), 1.0 * (trial % 10 == 1), -1.0 * (trial % 10 == 2)};
            const double length = std::hypot(ray.direction[0], ray.direction[1], ray.direction[2]);
            for (double& part : ray.direction) part /= length;

            const std::optional<Hit> hit = caster.cast(ray, {.farthest = 40}, random.fork(trial));
            bool clear = true;
            for (int step = 0; step * 0.1 < (hit ? hit->range - 1e-6 : 40); ++step) {
                clear = clear && !in_anything(world, ray.at(step * 0.1));
            }
            CHECK(clear);
            if (!hit) continue;
            CHECK(!in_anything(world, ray.at(hit->range - 1e-6)));
            CHECK(in_anything(world, ray.at(hit->range + 1e-6), hit->material.foliage > 0));
            on_solids += hit->material.label != Label::ground && hit->material.label != Label::road;
        }
        CHECK(on_solids > 40);
    }
}

TEST_CASE("incidence is the cosine to the surface's normal") {
    World world = flat_world();
    world.solids = {{Shape::gable, {0, 0, 1.5}, {5, 4, 1.5}, {Label::building}, 0.7},
                    {Shape::ellipsoid, {10, 0, 5}, {2, 2, 2}, {Label::car}}};
    const RayCaster caster(world);
    const auto incidence = [&](const Ray& ray) {
        return caster.cast(ray, {.farthest = 99}, Random(0))->incidence;
    };
    CHECK(incidence({{-1, 1, 20}, {0, 0, -1}}) == doctest::Approx(0.8));  // a roof that rises 3 in 4
    CHECK(incidence({{11, 0, 20}, {0, 0, -1}}) == doctest::Approx(std::sqrt(0.75)));
    CHECK(incidence({{-15, -15, 3}, {0.8, 0, -0.6}}) == doctest::Approx(0.6));
}

TEST_CASE("foliage thins a beam by Beer's law, however many cells it spans") {
    World world = flat_world();
    world.solids = {{Shape::box, {0, 0, 5}, {4, 4, 4}, {.label = Label::high_vegetation, .foliage = 0.2}}};
    const RayCaster caster(world);
    int passed = 0;
    for (int pulse = 0; pulse < 10'000; ++pulse) {
        passed += !caster.cast({{-15, 0.5, 5}, {1, 0, 0}}, {.farthest = 99}, Random(1).fork(pulse));
    }
    CHECK(std::abs(passed / 10'000.0 - std::exp(-0.2 * 8)) < 0.015);
}
