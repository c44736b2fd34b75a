#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <pointcl/point_view.hpp>

namespace pointcl {

/// Three rows of vertices, anticlockwise as seen from outside.
using Triangle = std::array<std::int32_t, 3>;

/// Triangles on the host, at their file's full precision.
struct Mesh {
    std::vector<Vector3> vertices;
    std::vector<Triangle> triangles;
};

}  // namespace pointcl
