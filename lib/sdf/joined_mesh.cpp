#include "sdf/joined_mesh.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/ranges.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/fail.hpp"
#include "core/vectors.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

void check_input(const PointView& vertices, std::span<const Triangle> triangles) {
    constexpr std::size_t most_triangles = 1 << 28;
    if (triangles.empty()) fail(ErrorCode::invalid_data, "the mesh has no triangles");
    if (triangles.size() > most_triangles) {
        fail(ErrorCode::unsupported, "the mesh has {} triangles, and the limit is {}", triangles.size(),
             most_triangles);
    }
    for (std::size_t row = 0; row < vertices.size(); ++row) {
        const Vector3 vertex = vertices[row];
        if (std::ranges::all_of(vertex, [](double value) { return std::abs(value) < 1e30; })) continue;
        fail(ErrorCode::invalid_data, "vertex {} of the mesh is not finite, or is beyond 1e30: {}", row,
             vertex);
    }
    for (std::size_t row = 0; row < triangles.size(); ++row) {
        for (const std::int32_t index : triangles[row]) {
            if (index >= 0 && static_cast<std::size_t>(index) < vertices.size()) continue;
            fail(ErrorCode::invalid_data, "triangle {} has the vertex index {}, and the mesh has {} vertices",
                 row, index, vertices.size());
        }
    }
}

void move_to_own_frame(JoinedMesh& mesh) {
    Extent extent;
    extent.add(PointView(mesh.vertices));
    mesh.box = extent.box;
    mesh.centre = 0.5 * (mesh.box.min + mesh.box.max);
    const double diagonal = length(mesh.box.max - mesh.box.min);
    if (diagonal > 1e-30) mesh.unit_length = std::ldexp(1, std::ilogb(diagonal));
    for (Vector3& vertex : mesh.vertices) vertex = 1 / mesh.unit_length * (vertex - mesh.centre);
}

}  // namespace

Vector3 JoinedMesh::area(std::size_t triangle) const {
    const auto [a, b, c] = corners(triangle);
    return 0.5 * cross(b - a, c - a);
}

double JoinedMesh::height(std::size_t triangle) const {
    const auto [a, b, c] = corners(triangle);
    const Vector3 normal = cross(b - a, c - a);
    const double longest = std::max({dot(b - a, b - a), dot(c - b, c - b), dot(a - c, a - c)});
    return longest > 0 ? std::sqrt(dot(normal, normal) / longest) : 0;
}

JoinedMesh join_vertices(const PointView& vertices, std::span<const Triangle> triangles) {
    check_input(vertices, triangles);
    JoinedMesh mesh;
    mesh.triangles.assign(triangles.begin(), triangles.end());
    // Open addressing, since a node for each place would cost more than all the rest of the set-up.
    std::vector<std::int32_t> joined(vertices.size(), -1), table(std::bit_ceil(2 * vertices.size()), -1);
    const auto find_or_add = [&](const Vector3& place) {
        for (std::size_t probe = XXH3_64bits(place.data(), sizeof(place));; ++probe) {
            std::int32_t& entry = table[probe & (table.size() - 1)];
            if (entry < 0) {
                entry = static_cast<std::int32_t>(mesh.vertices.size());
                mesh.vertices.push_back(place);
            }
            if (mesh.vertices[entry] == place) return entry;
        }
    };
    for (Triangle& triangle : mesh.triangles) {
        for (std::int32_t& index : triangle) {
            if (joined[index] < 0) joined[index] = find_or_add(vertices[index] + Vector3{});  // -0 becomes 0
            index = joined[index];
        }
    }
    move_to_own_frame(mesh);
    return mesh;
}

}  // namespace pointcl::sdf
