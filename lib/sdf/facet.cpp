#include "sdf/facet.hpp"

#include <algorithm>

#include "core/vectors.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

Vector3 unit(const Vector3& vector) {
    return 1 / length(vector) * vector;
}

Float4 side_of(double reach, double apex) {
    const double side = std::sqrt(reach * reach + apex * apex);
    return side > 0 ? narrowed({reach / side, -apex / side, side}, reach) : Float4{1, 0, 0, 0};
}

}  // namespace

Facet facet_of(const JoinedMesh& mesh, std::size_t triangle) {
    auto [a, b, c] = mesh.corners(triangle);
    const auto squared = [](const Vector3& edge) { return dot(edge, edge); };
    const double longest = std::max({squared(b - a), squared(c - b), squared(a - c)});
    for (int turn = 0; turn < 2 && squared(b - a) < longest; ++turn) std::swap(a, b), std::swap(b, c);

    const Vector3 x = longest > 0 ? unit(b - a) : Vector3{1, 0, 0};
    const Vector3 any_other = std::abs(x[0]) < 0.5 ? Vector3{1, 0, 0} : Vector3{0, 1, 0};
    const bool is_degenerate = mesh.is_degenerate(triangle);
    const Vector3 y = unit(cross(cross(x, is_degenerate ? any_other : c - a), x)), z = cross(x, y);
    const double base = std::sqrt(longest), left = std::clamp(dot(c - a, x), 0.0, base);
    const double apex = is_degenerate ? 0 : dot(c - a, y);
    return {{narrowed(x, -dot(a, x) - left), narrowed(y, -dot(a, y)), narrowed(z, -dot(a, z))},
            side_of(left, apex),
            side_of(base - left, apex),
            static_cast<float>(apex),
            static_cast<std::int32_t>(triangle)};
}

}  // namespace pointcl::sdf
