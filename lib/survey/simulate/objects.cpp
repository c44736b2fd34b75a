#include "survey/simulate/objects.hpp"

#include <cmath>

#include "survey/simulate/parts.hpp"

namespace pointcl::survey {

void add_building(World& world, const Place& place, const BuildingSize& size) {
    Parts parts(world, place);
    parts.add_footed(Shape::box, size.length / 2, size.width / 2, size.wall_height, {Label::building, 0.55});
    if (size.roof_height > 0) {
        constexpr double eaves = 0.4;
        parts.add(Shape::gable, {0, 0, size.wall_height + size.roof_height / 2},
                  {size.length / 2 + eaves, size.width / 2 + eaves, size.roof_height / 2},
                  {Label::building, 0.35});
    }
}

void add_tree(World& world, const Place& place, double height, Random& random) {
    Parts parts(world, place);
    const double trunk = 0.06 + 0.012 * height;
    const double crown = height * random.uniform(0.18, 0.26);
    const Material leaves{
        .label = Label::high_vegetation, .reflectance = 0.4, .foliage = random.uniform(0.25, 0.5)};
    parts.add_footed(Shape::cylinder, trunk, trunk, 0.75 * height, {Label::high_vegetation, 0.3});
    parts.add(Shape::ellipsoid, {0, 0, 0.68 * height}, {crown, crown, 0.32 * height}, leaves);
    for (int bough = 0; bough < 3; ++bough) {
        const double angle = 2.1 * bough + random.uniform(0, 1.5);
        const double radius = crown * random.uniform(0.45, 0.7);
        const Vector3 centre{0.7 * crown * std::cos(angle), 0.7 * crown * std::sin(angle),
                             height * random.uniform(0.5, 0.72)};
        parts.add(Shape::ellipsoid, centre, {radius, radius, 0.8 * radius}, leaves);
    }
}

void add_bush(World& world, const Place& place, Random& random) {
    const double radius = random.uniform(0.7, 1.4);
    Parts(world, place)
        .add(Shape::ellipsoid, {0, 0, 0.5 * radius}, {1.2 * radius, radius, 0.9 * radius},
             {.label = Label::medium_vegetation, .reflectance = 0.4, .foliage = 2.5});
}

void add_pole(World& world, const Place& place) {
    Parts parts(world, place);
    const Material steel{Label::pole, 0.6};
    parts.add_footed(Shape::cylinder, 0.08, 0.08, 6.5, steel);
    parts.add(Shape::box, {0.7, 0, 6.5}, {0.8, 0.1, 0.06}, steel);
}

void add_car(World& world, const Place& place, Random& random) {
    Parts parts(world, place);
    const double half_length = random.uniform(1.9, 2.35);
    const double roof = random.uniform(1.4, 1.7);
    const Material paint{Label::car, random.uniform(0.1, 0.7)};
    const Material glass{.label = Label::car, .reflectance = 0.1, .echo_chance = 0.4};
    parts.add(Shape::box, {0, 0, 0.6}, {half_length, 0.88, 0.35}, paint);
    parts.add(Shape::box, {-0.3, 0, (0.95 + roof) / 2}, {0.55 * half_length, 0.78, (roof - 0.95) / 2}, glass);
    parts.add(Shape::box, {-0.3, 0, roof}, {0.56 * half_length, 0.8, 0.04}, paint);
    for (const double x : {-0.62 * half_length, 0.62 * half_length}) {
        for (const double y : {-0.8, 0.8}) {
            parts.add(Shape::ellipsoid, {x, y, 0.32}, {0.33, 0.14, 0.33}, {Label::car, 0.06});
        }
    }
}

void add_person(World& world, const Place& place, Random& random) {
    Parts parts(world, place);
    const double height = random.uniform(1.55, 1.9);
    const double stride = random.uniform(0, 0.15);
    const Material clothes{Label::person, random.uniform(0.15, 0.5)};
    for (const double side : {-1.0, 1.0}) {
        parts.add(Shape::cylinder, {side * stride, side * 0.1, 0.28 * height}, {0.08, 0.08, 0.28 * height},
                  clothes);
    }
    parts.add(Shape::ellipsoid, {0, 0, 0.67 * height}, {0.15, 0.26, 0.22 * height}, clothes);
    parts.add(Shape::ellipsoid, {0, 0, height - 0.12}, {0.1, 0.09, 0.12}, clothes);
}

}  // namespace pointcl::survey
