#pragma once

#include <cstdint>

#include "survey/simulate/objects.hpp"

/// Cars and people of many builds. The same `random` gives the same build, wherever it stands.
namespace pointcl::survey {

constexpr double longest_car = 5.2;

/// A hatchback, a saloon, an estate or a van, at most 2 m wide without its mirrors.
void add_any_car(World& world, const Place& place, std::uint32_t instance, Random random);

struct Stance {
    double lift = 0;    ///< Above the ground.
    double walked = 0;  ///< In metres, which sets the swing of the limbs.
};

/// An adult or a child, within 0.45 m of the place.
void add_any_person(World& world, const Place& place, const Stance& stance, std::uint32_t instance,
                    Random random);

}  // namespace pointcl::survey
