#pragma once

#include "survey/simulate/drive/road.hpp"

namespace pointcl::survey {

/// All that stands still: pavements, street furniture, houses, gardens, parked cars and people who wait.
void add_roadside(World& world, const Road& road, const Reach& reach);

}  // namespace pointcl::survey
