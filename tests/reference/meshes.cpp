#include "reference/meshes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace reference {
namespace {

constexpr double turn = 2 * std::numbers::pi;

void add_quad(Mesh& mesh, int a, int b, int c, int d) {
    mesh.triangles.push_back({a, b, c});
    mesh.triangles.push_back({a, c, d});
}

Mesh icosahedron() {
    Mesh mesh{{{0, 0, 1}, {0, 0, -1}}};
    const double z = 1 / std::sqrt(5);
    for (int i = 0; i < 10; ++i) {
        mesh.vertices.push_back(
            {2 * z * std::cos(turn * i / 10), 2 * z * std::sin(turn * i / 10), i % 2 ? -z : z});
        const int a = 2 + i, b = 2 + (i + 1) % 10, c = 2 + (i + 2) % 10;
        i % 2 ? add_quad(mesh, a, 1, c, b) : add_quad(mesh, a, b, c, 0);
    }
    return mesh;
}

}  // namespace

Mesh& Mesh::add(const Mesh& other, const Point& scale, const Point& shift) {
    const auto first = static_cast<std::int32_t>(vertices.size());
    for (const auto& [x, y, z] : other.vertices)
        vertices.push_back({x * scale[0] + shift[0], y * scale[1] + shift[1], z * scale[2] + shift[2]});
    for (const auto& [a, b, c] : other.triangles) triangles.push_back({first + a, first + b, first + c});
    return *this;
}

Mesh cube() {
    Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};
    add_quad(mesh, 0, 3, 2, 1);
    for (int i = 0; i < 4; ++i) add_quad(mesh, i, (i + 1) % 4, 4 + (i + 1) % 4, 4 + i);
    add_quad(mesh, 4, 5, 6, 7);
    return mesh;
}

Mesh icosphere(int splits) {
    if (splits == 0) return icosahedron();
    const Mesh coarse = icosphere(splits - 1);
    Mesh mesh{coarse.vertices};
    std::map<std::pair<int, int>, int> middles;
    const auto middle = [&](int a, int b) {
        const auto [entry, is_new] =
            middles.try_emplace(std::minmax(a, b), static_cast<int>(mesh.vertices.size()));
        if (is_new) {
            const Point &p = coarse.vertices[a], &q = coarse.vertices[b];
            const double length = std::hypot(p[0] + q[0], p[1] + q[1], p[2] + q[2]);
            mesh.vertices.push_back({(p[0] + q[0]) / length, (p[1] + q[1]) / length, (p[2] + q[2]) / length});
        }
        return entry->second;
    };
    for (const auto& [a, b, c] : coarse.triangles) {
        const int ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
        mesh.triangles.insert(mesh.triangles.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
    }
    return mesh;
}

Mesh torus(int around, int across) {
    Mesh mesh;
    const auto at = [&](int i, int j) { return i % around * across + j % across; };
    for (int i = 0; i < around; ++i) {
        for (int j = 0; j < across; ++j) {
            const double radius = 1 + 0.4 * std::cos(turn * j / across), angle = turn * i / around;
            mesh.vertices.push_back(
                {radius * std::cos(angle), radius * std::sin(angle), 0.4 * std::sin(turn * j / across)});
            add_quad(mesh, at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1));
        }
    }
    return mesh;
}

Mesh cylinder(int around) {
    Mesh mesh{{{0, 0, 0}, {0, 0, 1}}};
    for (int i = 0; i < around; ++i) {
        for (const double z : {0, 1})
            mesh.vertices.push_back({std::cos(turn * i / around), std::sin(turn * i / around), z});
        const int a = 2 + 2 * i, b = 2 + 2 * ((i + 1) % around);
        add_quad(mesh, a, b, b + 1, a + 1);
        mesh.triangles.insert(mesh.triangles.end(), {{0, b, a}, {1, a + 1, b + 1}});
    }
    return mesh;
}

Mesh terrain(int side) {
    Mesh mesh;
    for (int i = 0; i <= side; ++i) {
        for (int j = 0; j <= side; ++j) {
            const double x = 1.0 * i / side, y = 1.0 * j / side;
            mesh.vertices.push_back({x, y, 0.1 * std::sin(7 * x) * std::cos(5 * y)});
            const int here = i * (side + 1) + j;
            if (i < side && j < side) add_quad(mesh, here, here + side + 1, here + side + 2, here + 1);
        }
    }
    return mesh;
}

}  // namespace reference
