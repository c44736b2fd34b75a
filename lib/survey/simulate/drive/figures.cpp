#include "survey/simulate/drive/figures.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "survey/simulate/parts.hpp"

namespace pointcl::survey {
namespace {

using std::numbers::pi;

struct CarType {
    double length;
    double height;
    double roof_back;  ///< The roof's ends, from -1 at the tail to 1 at the nose.
    double roof_front;
    double rear_window;  ///< Its run, in the same measure.
};

constexpr std::array car_types{CarType{3.6, 1.48, -0.68, 0.15, 0.2}, CarType{4.1, 1.46, -0.62, 0.12, 0.26},
                               CarType{4.6, 1.42, -0.38, 0.1, 0.3},  CarType{4.6, 1.5, -0.74, 0.1, 0.16},
                               CarType{4.5, 1.7, -0.76, 0.16, 0.13}, CarType{4.9, 1.95, -0.86, 0.42, 0.04}};

}  // namespace

void add_any_car(World& world, const Place& place, std::uint32_t instance, Random random) {
    Parts parts(world, place);
    const CarType& type = random.pick(car_types);
    const double half_length = type.length / 2 * random.uniform(0.94, 1.06);
    const double half_width = random.uniform(0.8, 0.88) + 0.07 * (type.length - 3.6);
    const double roof = type.height * random.uniform(0.95, 1.05);
    const double sill = random.uniform(0.17, 0.3);
    const double waist = roof * random.uniform(0.58, 0.66);
    const double nose = waist - random.uniform(0.12, 0.28);
    // Dark paint loses some pulses, and glass most.
    const Material paint{.label = Label::car,
                         .reflectance = random.uniform(0.1, 0.7),
                         .echo_chance = random.chance(0.25) ? random.uniform(0.6, 0.9) : 1,
                         .instance = instance};
    const Material glass{.label = Label::car,
                         .reflectance = 0.1,
                         .echo_chance = random.uniform(0.15, 0.7),
                         .instance = instance};
    const Material rubber{.label = Label::car, .reflectance = 0.06, .instance = instance};
    const auto block = [&](Shape shape, double back, double front, double side, double bottom, double top,
                           const Material& material) {
        const Vector3 centre{(back + front) / 2, 0, (bottom + top) / 2};
        const double along = (front - back) / 2;
        if (shape == Shape::gable) {  // with its ridge across the car
            parts.add(shape, centre, {side, along, (top - bottom) / 2}, material, pi / 2);
        } else {
            parts.add(shape, centre, {along, side, (top - bottom) / 2}, material);
        }
    };

    const double rounding = random.uniform(0.25, 0.6);
    const double straight = half_length - rounding;
    const double back = type.roof_back * half_length;
    const double front = type.roof_front * half_length;
    const double windscreen = random.uniform(0.55, 0.9);
    const double scuttle = front + windscreen;
    block(Shape::box, -straight, straight, half_width, sill, nose, paint);
    block(Shape::box, -straight, scuttle, half_width - 0.03, nose, waist, paint);
    block(Shape::cylinder, straight - rounding, half_length, half_width, sill, nose, paint);
    block(Shape::cylinder, -half_length, rounding - straight, half_width, sill + 0.08, waist, paint);
    block(Shape::ellipsoid, 2 * scuttle - half_length, half_length, half_width, 2 * nose - waist, waist,
          paint);

    const double cabin = half_width - random.uniform(0.1, 0.22);
    const double rear_window = type.rear_window * half_length;
    block(Shape::box, back, front, cabin, waist, roof - 0.08, glass);
    block(Shape::gable, front - windscreen, scuttle, cabin, waist, roof - 0.04, glass);
    block(Shape::gable, back - rear_window, back + rear_window, cabin, waist, roof - 0.04, glass);
    block(Shape::box, back, front, cabin, roof - 0.1, roof - 0.04, paint);
    block(Shape::ellipsoid, back - 0.1, front + 0.1, cabin, roof - 0.12, roof, paint);
    for (const double side : {-1.0, 1.0}) {
        for (const double pillar : {back, (back + front) / 2})
            parts.add(Shape::box, {pillar, side * cabin, (waist + roof - 0.08) / 2},
                      {0.07, 0.03, (roof - 0.08 - waist) / 2}, paint);
        parts.add(Shape::ellipsoid, {scuttle - 0.25, side * half_width, waist + 0.06}, {0.06, 0.12, 0.07},
                  paint);
        for (const double axle : {-0.6 * half_length, 0.62 * half_length})
            parts.add(Shape::ellipsoid, {axle, side * (half_width - 0.1), 0.31}, {0.33, 0.14, 0.33}, rubber);
    }
}

void add_any_person(World& world, const Place& place, const Stance& stance, std::uint32_t instance,
                    Random random) {
    Parts parts(world, place, stance.lift);
    const double height = random.chance(0.1) ? random.uniform(1.15, 1.5) : random.uniform(1.52, 1.95);
    const double girth = height / 1.75 * random.uniform(0.85, 1.2);
    const double swing = std::sin(2 * pi * stance.walked / (0.83 * height));
    const Material clothes{
        .label = Label::person, .reflectance = random.uniform(0.15, 0.5), .instance = instance};
    // Solids stand upright, so a slanting limb is a stair of three.
    const auto limb = [&](double y, double top, double bottom, double radius, double forward) {
        const double piece = (top - bottom) * height / 3;
        for (const double down : {0.5, 1.5, 2.5})
            parts.add(Shape::cylinder, {forward * down / 3, y, top * height - down * piece},
                      {radius, radius, piece / 2}, clothes);
    };
    for (const double side : {-1.0, 1.0}) {
        limb(side * 0.095 * girth, 0.52, 0, 0.075 * girth, side * swing * 0.19 * height);
        limb(side * 0.23 * girth, 0.8, 0.45, 0.045 * girth, -side * swing * 0.12 * height);
    }
    parts.add(Shape::cylinder, {0, 0, 0.63 * height}, {0.12 * girth, 0.17 * girth, 0.15 * height}, clothes);
    parts.add(Shape::ellipsoid, {0, 0, 0.75 * height}, {0.14 * girth, 0.23 * girth, 0.11 * height}, clothes);
    parts.add(Shape::ellipsoid, {0.02, 0, 0.93 * height}, {0.1, 0.085, 0.075 * height}, clothes);
    if (random.chance(0.25))  // a long coat
        parts.add(Shape::cylinder, {0, 0, 0.42 * height}, {0.16 * girth, 0.21 * girth, 0.14 * height},
                  clothes);
    if (random.chance(0.25))  // a rucksack
        parts.add(Shape::ellipsoid, {-0.2 * girth, 0, 0.69 * height}, {0.12, 0.16, 0.24}, clothes);
}

}  // namespace pointcl::survey
