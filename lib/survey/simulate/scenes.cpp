#include "survey/simulate/scenes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "survey/simulate/objects.hpp"

namespace pointcl::survey {
namespace {

using std::numbers::pi;

constexpr Material grass{Label::ground, 0.35};
constexpr Material asphalt{Label::road, 0.12};
constexpr Material road_paint{Label::road, 0.8};
constexpr Material paving{Label::pavement, 0.3};
constexpr Material water{.label = Label::water, .reflectance = 0.03, .echo_chance = 0.01};

/// Rises smoothly from 0 at `from` to 1 at `to`.
double ramp(double value, double from, double to) {
    const double t = std::clamp((value - from) / (to - from), 0.0, 1.0);
    return t * t * (3 - 2 * t);
}

/// Whether a circle around the place misses every building.
bool clear_of_buildings(const World& world, const Place& place, double radius) {
    return std::ranges::none_of(world.solids, [&](const Solid& solid) {
        return solid.material.label == Label::building &&
               std::hypot(place.x - solid.centre[0], place.y - solid.centre[1]) <
                   radius + std::hypot(solid.half_size[0], solid.half_size[1]);
    });
}

Place around_origin(Random& random, double nearest, double farthest) {
    const double range = random.uniform(nearest, farthest);
    const double angle = random.uniform(0, 2 * pi);
    return {range * std::cos(angle), range * std::sin(angle), angle};
}

double village_road_y(double x) {
    return -45 + 22 * std::sin(x / 85);
}

/// 1 on the pond's shore, and less on the water.
double pond_distance(double x, double y) {
    return std::hypot((x - 105) / 36, (y - 70) / 22);
}

void add_village_houses(World& world, Random& random) {
    for (const double side : {-1.0, 1.0}) {
        for (int plot = -7; plot <= 7; ++plot) {
            if (random.chance(0.15)) continue;
            const double x = 25 * plot + random.uniform(-3, 3);
            const double yaw = std::atan(village_road_y(x + 0.5) - village_road_y(x - 0.5));
            add_building(world, {x, village_road_y(x) + side * random.uniform(13, 19), yaw},
                         {random.uniform(10, 17), random.uniform(7, 10), random.uniform(3.5, 6.5), 3.2});
        }
    }
    add_building(world, {95, -110, 0.2}, {52, 26, 9});
    add_building(world, {150, -92, 0.2}, {30, 18, 7, 3});
}

constexpr double kerb_y = 5.5;
constexpr double facade_y = 9.5;
constexpr double kerb_height = 0.12;

/// Buildings, trees, lamps, parked cars and people along one side of the street; `side` is the sign of y.
void add_street_side(World& world, double side, Random& random) {
    const double end = world.half_width;
    for (double x = -end; x < end - 8;) {
        const double length = std::min(random.uniform(10, 22), end - x);
        const double setback = random.chance(0.3) ? random.uniform(1, 5) : 0;
        add_building(world, {x + length / 2, side * (facade_y + setback + 5)},
                     {length, 10, random.uniform(7, 16), random.chance(0.5) ? 3.0 : 0.0});
        x += length + (random.chance(0.3) ? random.uniform(4, 12) : 0);
    }
    for (int bay = -7; bay <= 7; ++bay) {
        const Place place{12 * bay + 3 * side, side * (kerb_y + 0.7), -side * pi / 2};
        if (bay % 2 == 0) {
            add_pole(world, place);
        } else {
            add_tree(world, place, random.uniform(6, 9), random);
        }
    }
    for (int space = -15; space <= 15; ++space) {
        if (random.chance(0.55)) continue;
        add_car(world, {6 * space + random.uniform(-0.4, 0.4), side * (kerb_y - 1.1), side > 0 ? pi : 0},
                random);
    }
    const std::size_t first_person = world.solids.size();
    for (int person = -8; person <= 8; ++person) {
        add_person(world,
                   {11 * person + random.uniform(-5, 5), side * random.uniform(kerb_y + 1.5, facade_y - 0.6),
                    random.uniform(0, 2 * pi)},
                   random);
    }
    for (std::size_t i = first_person; i < world.solids.size(); ++i) world.solids[i].centre[2] += kerb_height;
    world.solids.push_back({Shape::box,
                            {0, side * (kerb_y + facade_y) / 2, 0},
                            {end, (facade_y - kerb_y) / 2, kerb_height},
                            paving});
}

}  // namespace

World yard_world(Random random) {
    World world{.half_width = 60, .half_depth = 60, .cell_size = 2};
    world.height = [phase = random.uniform(0, 2 * pi)](double x, double y) {
        const double range = std::hypot(x, y);
        const double swell = 0.35 * std::sin(x / 7 + phase) * std::sin(y / 9 + 2 * phase);
        return ramp(range, 8, 25) * (0.0024 * range * range + swell);
    };
    world.cover = [](double x, double y) { return std::abs(y + 0.2 * x + 7) < 2.5 ? asphalt : grass; };

    add_building(world, {24, 9, pi / 2}, {16, 9, 6, 3.5});
    add_building(world, {-14, 25, 0.35}, {18, 10, 5, 4});
    add_building(world, {-24, -22, -0.6}, {11, 8, 4});
    add_building(world, {14, -34, 0.2}, {9, 6, 3, 2});
    for (const double x : {-36.0, -14.0, 8.0, 30.0}) add_pole(world, {x, -0.2 * x - 10.2, pi / 2});
    add_car(world, {-10, -3.9, -0.2}, random);
    add_car(world, {12, 12, 1.3}, random);
    const auto is_free = [&](const Place& place) {
        return world.cover(place.x, place.y).label == Label::ground && clear_of_buildings(world, place, 2);
    };
    for (int tree = 0; tree < 44; ++tree) {
        const Place place = around_origin(random, tree < 6 ? 14 : 26, tree < 6 ? 26 : 52);
        if (is_free(place)) add_tree(world, place, random.uniform(8, 16), random);
    }
    for (int bush = 0; bush < 16; ++bush) {
        const Place place = around_origin(random, 14, 45);
        if (is_free(place)) add_bush(world, place, random);
    }
    return world;
}

World village_world(Random random) {
    World world{.half_width = 200, .half_depth = 150, .cell_size = 5};
    world.height = [phase = random.uniform(0, 2 * pi)](double x, double y) {
        const double hills = 9 + 5 * std::sin(x / 90 + phase) + 3.5 * std::sin(y / 60 + x / 140 + 2 * phase);
        return hills * ramp(pond_distance(x, y), 1.35, 4);
    };
    world.cover = [](double x, double y) {
        if (pond_distance(x, y) < 1) return water;
        return std::abs(y - village_road_y(x)) < 3.5 ? asphalt : grass;
    };
    add_village_houses(world, random);

    const World built = world;  // spares each tree a search through the trees before it
    for (int attempt = 0; attempt < 4000; ++attempt) {
        const Place place{random.uniform(-195, 195), random.uniform(-145, 145), random.uniform(0, 2 * pi)};
        const double edge = 1 + 0.15 * std::sin(place.x / 17) * std::cos(place.y / 23);
        const bool in_wood = std::hypot((place.x + 95) / 90, (place.y - 65) / 65) < edge;
        if (!random.chance(in_wood ? 0.8 : 0.05) || pond_distance(place.x, place.y) < 1.2 ||
            std::abs(place.y - village_road_y(place.x)) < 7 || !clear_of_buildings(built, place, 3)) {
            continue;
        }
        if (random.chance(0.2)) {
            add_bush(world, place, random);
        } else {
            add_tree(world, place, in_wood ? random.uniform(14, 26) : random.uniform(8, 16), random);
        }
    }
    return world;
}

World street_world(Random random) {
    World world{.half_width = 100, .half_depth = 30, .cell_size = 2};
    world.height = [](double, double) { return 0.0; };
    world.cover = [](double x, double y) {
        if (std::abs(y) > facade_y) return grass;
        return std::abs(y) < 0.08 && x - 6 * std::floor(x / 6) < 3 ? road_paint : asphalt;
    };
    add_street_side(world, -1, random);
    add_street_side(world, 1, random);
    return world;
}

}  // namespace pointcl::survey
