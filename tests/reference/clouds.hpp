#pragma once

#include "reference/neighbors.hpp"

/// Seeded clouds for tests, the device check and the benchmark.
namespace reference {

/// Fills the unit cube.
Cloud even_cloud(std::size_t count, unsigned seed = 1);

/// Seven clusters, one inside the other, whose sizes run from 1000 to 0.001.
Cloud nested_clusters(std::size_t count, unsigned seed = 1);

Cloud lattice(std::size_t nx, std::size_t ny, std::size_t nz, double step, const Point& corner = {});

/// What goes wrong in real scans, shuffled together at projected coordinates: a surface some 10 wide, a tight
/// cluster, a line, a lattice with its ties, repeated points, strays and invalid points.
Cloud messy_cloud(std::size_t count, unsigned seed = 1);

}  // namespace reference
