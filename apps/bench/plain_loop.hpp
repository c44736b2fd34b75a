#pragma once

#include <span>

namespace bench {

/// Density as one would first write it: every pair of points, on one thread.
void plain_loop_density(std::span<const double> xyz, int k, std::span<float> values);

}  // namespace bench
