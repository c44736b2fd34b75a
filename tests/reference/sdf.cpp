#include "reference/sdf.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include <fmt/ranges.h>

namespace reference {
namespace {

Point way(const Point& from, const Point& to) {
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

Point moved(const Point& from, double share, const Point& step) {
    return {from[0] + share * step[0], from[1] + share * step[1], from[2] + share * step[2]};
}

double inner(const Point& u, const Point& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
}

double norm(const Point& u) {
    return std::sqrt(inner(u, u));
}

Point normal_of(const Point& u, const Point& v) {
    return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

std::array<Point, 3> corners_from(const Mesh& mesh, const Triangle& triangle, const Point& point) {
    const auto corner = [&](int i) { return way(point, mesh.vertices[triangle[i]]); };
    return {corner(0), corner(1), corner(2)};
}

std::pair<Point, Point> box_of(const Mesh& mesh) {
    Point low = mesh.vertices[mesh.triangles[0][0]], high = low;
    for (const Triangle& triangle : mesh.triangles) {
        for (const int vertex : triangle) {
            for (int axis = 0; axis < 3; ++axis) {
                low[axis] = std::min(low[axis], mesh.vertices[vertex][axis]);
                high[axis] = std::max(high[axis], mesh.vertices[vertex][axis]);
            }
        }
    }
    return {low, high};
}

}  // namespace

double triangle_distance(const Mesh& mesh, std::size_t triangle, const Point& point) {
    const auto corners = corners_from(mesh, mesh.triangles[triangle], point);
    const Point normal = normal_of(way(corners[0], corners[1]), way(corners[0], corners[2]));
    bool is_over_face = true;
    double least = INFINITY;
    for (int i = 0; i < 3; ++i) {
        const Point edge = way(corners[i], corners[(i + 1) % 3]);
        const double squared = inner(edge, edge);
        const double share = squared > 0 ? std::clamp(-inner(corners[i], edge) / squared, 0.0, 1.0) : 0;
        least = std::min(least, norm(moved(corners[i], share, edge)));
        is_over_face &= norm(normal) > 1e-10 * squared && inner(normal_of(corners[i], edge), normal) > 0;
    }
    return is_over_face ? std::abs(inner(corners[0], normal)) / norm(normal) : least;
}

double surface_distance(const Mesh& mesh, const Point& point) {
    double least = INFINITY;
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i)
        least = std::min(least, triangle_distance(mesh, i, point));
    return least;
}

double vertex_distance(const Mesh& mesh, const Point& point) {
    double least = INFINITY;
    for (const Point& vertex : mesh.vertices) least = std::min(least, norm(way(point, vertex)));
    return least;
}

double winding_number(const Mesh& mesh, const Point& point) {
    double angle = 0;
    for (const Triangle& triangle : mesh.triangles) {
        const auto [a, b, c] = corners_from(mesh, triangle, point);
        angle +=
            2 * std::atan2(inner(a, normal_of(b, c)), norm(a) * norm(b) * norm(c) + inner(a, b) * norm(c) +
                                                          inner(b, c) * norm(a) + inner(c, a) * norm(b));
    }
    return angle / (4 * std::numbers::pi);
}

double diagonal(const Mesh& mesh) {
    const auto [low, high] = box_of(mesh);
    return norm(way(low, high));
}

Cloud grid_samples(const Point& low, const Point& high, const std::array<std::size_t, 3>& shape) {
    const auto at = [&](int axis, std::size_t i) {
        return i == 0 ? low[axis]
                      : std::lerp(low[axis], high[axis],
                                  static_cast<double>(i) / static_cast<double>(shape[axis] - 1));
    };
    Cloud samples;
    for (std::size_t x = 0; x < shape[0]; ++x) {
        for (std::size_t y = 0; y < shape[1]; ++y) {
            for (std::size_t z = 0; z < shape[2]; ++z) samples.push_back({at(0, x), at(1, y), at(2, z)});
        }
    }
    return samples;
}

Cloud probes(const Mesh& mesh, std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    const auto share = [&] { return std::uniform_real_distribution<double>()(random); };
    const double size = diagonal(mesh);
    Cloud points;
    while (points.size() < count) {
        const auto [a, b, c] = corners_from(mesh, mesh.triangles[random() % mesh.triangles.size()], {});
        const auto kind = random() % 4;
        const Point on_edge = moved(a, kind > 0 ? share() : 0, way(a, b));
        const Point on_mesh = moved(on_edge, kind > 1 ? share() : 0, way(on_edge, c));
        const double off = kind == 3 ? 2 : std::pow(10, -1 - 5 * share());
        points.push_back(moved(on_mesh, size * off, {share() - 0.5, share() - 0.5, share() - 0.5}));
    }
    return points;
}

std::string sdf_fault(const Mesh& mesh, const Cloud& points, std::span<const float> values,
                      double inside_from) {
    if (values.size() != points.size())
        return fmt::format("{} values for {} points", values.size(), points.size());
    const auto [low, high] = box_of(mesh);
    const double tolerance = 1e-5 * diagonal(mesh);
    for (std::size_t row = 0; row < points.size(); ++row) {
        const double distance = surface_distance(mesh, points[row]),
                     winding = winding_number(mesh, points[row]);
        const bool sign_matters = distance > tolerance / 10 && std::abs(winding - inside_from) > 0.01;
        bool is_inside = winding > inside_from;
        for (int axis = 0; axis < 3 && inside_from > 0; ++axis)
            is_inside &= points[row][axis] >= low[axis] && points[row][axis] <= high[axis];
        const bool is_right = std::abs(std::abs(values[row]) - distance) <= tolerance &&
                              !(sign_matters && (values[row] < 0) != is_inside);
        if (std::isfinite(norm(points[row])) ? is_right : std::isnan(values[row])) continue;
        return fmt::format("sample {} at {} has {}, but its distance is {} and its winding number {}", row,
                           points[row], values[row], distance, winding);
    }
    return "";
}

}  // namespace reference
