#pragma once

#include "survey/simulate/random.hpp"
#include "survey/simulate/world.hpp"

namespace pointcl::survey {

/// A farmyard in a hollow, 120 m across. The ground at the origin is clear, level and at z = 0.
World yard_world(Random random);

/// 400 x 300 m of hills with a village, a wood and a pond.
World village_world(Random random);

/// 200 m of street along x. The lanes are clear, and their surface is at z = 0.
World street_world(Random random);

}  // namespace pointcl::survey
