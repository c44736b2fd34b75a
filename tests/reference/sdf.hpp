#pragma once

#include <span>
#include <string>

#include "reference/meshes.hpp"

/// Distances to meshes, by trying every triangle in double precision.
namespace reference {

double triangle_distance(const Mesh& mesh, std::size_t triangle, const Point& point);
double surface_distance(const Mesh& mesh, const Point& point);
double vertex_distance(const Mesh& mesh, const Point& point);

/// The sum of the triangles' solid angles, over 4 pi.
double winding_number(const Mesh& mesh, const Point& point);

double diagonal(const Mesh& mesh);

/// With both bounds included, and z fastest.
Cloud grid_samples(const Point& low, const Point& high, const std::array<std::size_t, 3>& shape);

/// Seeded points: some around the mesh, and the rest from a tenth down to a millionth of its diagonal off its
/// faces, edges and vertices.
Cloud probes(const Mesh& mesh, std::size_t count, unsigned seed = 1);

/// Empty if each value is right to 1e-5 of the diagonal, and has the sign of a winding number that is not
/// within 0.01 of `inside_from`. Unless that is 0, nothing beyond the mesh's box is inside.
std::string sdf_fault(const Mesh& mesh, const Cloud& points, std::span<const float> values,
                      double inside_from = 0.5);

}  // namespace reference
