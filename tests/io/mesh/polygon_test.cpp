#include <array>
#include <map>
#include <numbers>
#include <random>

#include "io/mesh/meshes.hpp"

using namespace pointcl;
using namespace pointcl::test;

namespace {

using Outline = std::vector<std::array<long, 2>>;

/// One face, far from the origin, in a plane that faces `axis` most.
std::string as_obj(const Outline& outline, std::size_t axis = 2) {
    std::string vertices;
    std::string face = "f";
    for (std::size_t i = 0; i < outline.size(); ++i) {
        std::array<long, 3> position{500000, 5400000, 100};
        position[(axis + 1) % 3] += 2 * outline[i][0];
        position[(axis + 2) % 3] += 2 * outline[i][1];
        position[axis] += outline[i][0];
        vertices += 'v';
        for (const long value : position) vertices.append(" ").append(std::to_string(value));
        vertices += '\n';
        face.append(" ").append(std::to_string(i + 1));
    }
    return vertices + face;
}

/// Triangles that all turn one way, and whose edges cancel down to the outline, cover it exactly once.
void check_cut(const Outline& outline, long sense, std::size_t axis, int most_flat = 0) {
    Notices notices;
    const Mesh mesh = mesh_from("a.obj", as_obj(outline, axis), {.warn = notices.sink()});
    CHECK(notices.text == "");
    const auto count = static_cast<int>(outline.size());
    REQUIRE(std::ssize(mesh.triangles) == count - 2);
    std::map<std::pair<int, int>, int> edges;
    const auto add_edge = [&](int from, int to) { edges[std::minmax(from, to)] += from < to ? 1 : -1; };
    int flipped = 0;
    int flat = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        const long turn = (outline[b][0] - outline[a][0]) * (outline[c][1] - outline[a][1]) -
                          (outline[b][1] - outline[a][1]) * (outline[c][0] - outline[a][0]);
        flipped += sense * turn < 0;
        flat += turn == 0;
        add_edge(a, b);
        add_edge(b, c);
        add_edge(c, a);
    }
    for (int i = 0; i < count; ++i) add_edge((i + 1) % count, i);
    CHECK(flipped == 0);
    CHECK(flat <= most_flat);
    CHECK(std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; }));
}

/// From every first corner, both ways round. `outline` runs anticlockwise.
void check_every_cut(Outline outline, int most_flat = 0) {
    for (const long sense : {1, -1}) {
        for (std::size_t start = 0; start < outline.size(); ++start) {
            CAPTURE(as_obj(outline));
            check_cut(outline, sense, start % 3, most_flat);
            std::ranges::rotate(outline, outline.begin() + 1);
        }
        std::ranges::reverse(outline);
    }
}

Outline comb(long teeth) {
    Outline outline{{0, 0}, {2 * teeth, 0}};
    for (long x = 2 * teeth; x > 0; x -= 2)
        outline.insert(outline.end(), {{x, 5}, {x - 1, 5}, {x - 1, 1}, {x - 2, 1}});
    return outline;
}

}  // namespace

TEST_CASE("polygons that are not convex are covered exactly, facing as they did") {
    check_every_cut({{0, 0}, {4, 2}, {0, 4}, {1, 2}});
    check_every_cut({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}});
    check_every_cut({{0, 0}, {7, 0}, {7, 7}, {2, 7}, {2, 4}, {3, 4}, {3, 6}, {6, 6}, {6, 1}, {0, 1}});
    check_every_cut(comb(4));
    check_cut(comb(5000), 1, 2);
}

TEST_CASE("corners in a line, repeated corners and holes") {
    check_every_cut({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 3}, {1, 3}, {0, 3}});
    check_every_cut({{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}}, 2);
    check_every_cut({{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0}, {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}});
    check_every_cut({{0, 0}, {1, 0}, {2, 0}, {3, 0}, {5, 0}}, 3);
}

TEST_CASE("random star-shaped polygons") {
    std::mt19937 random(1);
    for (int count = 4; count < 40; ++count) {
        Outline outline;
        for (int i = 0; i < count; ++i) {
            const double angle = 2 * std::numbers::pi * i / count;
            const auto radius = static_cast<double>(20 + random() % 100);
            outline.push_back({std::lround(radius * std::cos(angle)), std::lround(radius * std::sin(angle))});
        }
        check_every_cut(outline);
    }
}

TEST_CASE("a polygon that crosses itself gets a warning, and one past the limit an error") {
    check_warned("a.obj", as_obj({{0, 0}, {4, 0}, {1, 3}, {2, 3}}), "crosses itself in 1");
    check_error([] { mesh_from("a.obj", as_obj(comb(30000))); }, ErrorCode::unsupported, {"120002 corners"});
}
