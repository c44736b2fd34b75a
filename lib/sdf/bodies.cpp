#include "sdf/bodies.hpp"

#include <algorithm>
#include <numeric>

#include "core/boxes.hpp"
#include "core/vectors.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

struct Body {
    Box box = no_box;
    double area = 0;
    double holes = 0;   ///< The area of lids on them.
    double volume = 0;  ///< With those lids.
    bool turns = false;

    /// A valley or a bowl has a volume too, so the holes must be small, and the lids' shape must not decide.
    [[nodiscard]] bool encloses() const {
        return holes < 0.1 * area && std::abs(volume) > 0.1 * holes * std::sqrt(holes) + 1e-15;
    }

    [[nodiscard]] bool is_inverted() const { return encloses() && volume < 0; }
};

/// For each vertex, the number of its connected part.
std::vector<std::int32_t> number_parts(const Mesh& mesh) {
    std::vector<std::int32_t> links(mesh.vertices.size());
    std::iota(links.begin(), links.end(), 0);
    const auto root = [&](std::int32_t vertex) {
        while (links[vertex] != vertex) vertex = links[vertex] = links[links[vertex]];
        return vertex;
    };
    for (const auto& [a, b, c] : mesh.triangles) {
        const Triangle roots{root(a), root(b), root(c)};
        for (const std::int32_t each : roots) links[each] = std::ranges::min(roots);
    }
    // Links lead to lower vertices, which have their numbers by then.
    std::int32_t parts = 0;
    for (std::int32_t vertex = 0; vertex < std::ssize(links); ++vertex)
        links[vertex] = links[vertex] == vertex ? parts++ : links[links[vertex]];
    return links;
}

std::vector<Body> measure_bodies(const JoinedMesh& mesh, const std::vector<Loop>& rim,
                                 const std::vector<std::int32_t>& parts) {
    std::vector<Body> bodies(std::ranges::max(parts) + 1);
    for (std::size_t vertex = 0; vertex < parts.size(); ++vertex)
        grow(bodies[parts[vertex]].box, mesh.vertices[vertex]);
    const auto add = [&](std::int32_t a, std::int32_t b, std::int32_t c, double Body::*total) {
        Body& body = bodies[parts[a]];
        const Vector3& corner = mesh.vertices[a];
        const Vector3 area = 0.5 * cross(mesh.vertices[b] - corner, mesh.vertices[c] - corner);
        body.*total += length(area);
        body.volume += dot(area, corner - body.box.min) / 3;
    };
    for (const auto& [a, b, c] : mesh.triangles) add(a, b, c, &Body::area);
    for (const Loop& loop : rim) {
        for (std::size_t i = 2; i < loop.size(); ++i) add(loop[0], loop[i], loop[i - 1], &Body::holes);
    }
    return bodies;
}

/// Mirrored copies in an assembly face inward, but so do cavities. So the outermost body decides for all that
/// lie within its box.
void mark_inverted(std::vector<Body>& bodies) {
    constexpr std::size_t most_outermost = 4096;  // bounds the pairs
    std::vector<Body*> by_size(bodies.size());
    std::ranges::transform(bodies, by_size.begin(), [](Body& body) { return &body; });
    std::ranges::stable_sort(by_size, std::greater(),
                             [](const Body* body) { return length(body->box.max - body->box.min); });
    std::vector<const Body*> outermost;
    for (Body* body : by_size) {
        const auto outer =
            std::ranges::find_if(outermost, [&](const Body* other) { return holds(other->box, body->box); });
        body->turns = outer == outermost.end() ? body->is_inverted() : (*outer)->turns;
        if (outer == outermost.end() && body->encloses() && outermost.size() < most_outermost)
            outermost.push_back(body);
    }
}

}  // namespace

void face_outward(JoinedMesh& mesh, Topology& topology) {
    const std::vector<std::int32_t> parts = number_parts(mesh);
    std::vector<Body> bodies = measure_bodies(mesh, topology.rim, parts);
    if (std::ranges::any_of(bodies, &Body::is_inverted)) mark_inverted(bodies);

    Body whole;
    for (const Body& body : bodies) {
        whole.area += body.area, whole.holes += body.holes;
        whole.volume += body.turns ? -body.volume : body.volume;
    }
    topology.area = whole.area, topology.volume = whole.volume, topology.is_body = whole.encloses();

    std::size_t turned = 0;
    for (Triangle& triangle : mesh.triangles) {
        if (bodies[parts[triangle[0]]].turns) std::swap(triangle[1], triangle[2]), ++turned;
    }
    for (Loop& loop : topology.rim) {
        if (bodies[parts[loop[0]]].turns) std::ranges::reverse(loop);
    }
    MeshFacts& facts = topology.facts;
    facts.inside_out = turned == facts.triangles;
    if (!facts.inside_out)
        facts.flipped_triangles = std::min(facts.triangles, facts.flipped_triangles + turned);
}

}  // namespace pointcl::sdf
