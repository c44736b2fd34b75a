#pragma once

#include "survey/simulate/random.hpp"
#include "survey/simulate/world.hpp"

/// Things made of a few solids, which stand on the world's ground.
namespace pointcl::survey {

struct Place {
    double x = 0;
    double y = 0;
    double yaw = 0;
};

struct BuildingSize {
    double length = 0;
    double width = 0;
    double wall_height = 0;
    double roof_height = 0;  ///< 0 for a flat roof.
};

void add_building(World& world, const Place& place, const BuildingSize& size);
void add_tree(World& world, const Place& place, double height, Random& random);
void add_bush(World& world, const Place& place, Random& random);
/// A street lamp, whose arm points along the place's yaw.
void add_pole(World& world, const Place& place);
void add_car(World& world, const Place& place, Random& random);
void add_person(World& world, const Place& place, Random& random);

}  // namespace pointcl::survey
