#include "sdf/topology.hpp"

#include <algorithm>

#include "core/vectors.hpp"
#include "sdf/bodies.hpp"
#include "sdf/lists.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

/// A triangle's use of an edge, listed under the edge's lower vertex.
struct EdgeUse {
    std::int32_t upper;
    std::int32_t opposite;  ///< The triangle's third vertex.
    std::int32_t triangle;
    bool ascends;
};

class Edges {
public:
    explicit Edges(const Mesh& mesh)
        : uses_(mesh.vertices.size(), [&](const auto& add) {
              for (std::int32_t row = 0; const auto [a, b, c] : mesh.triangles) {
                  const std::int32_t triangle = row++;
                  if (a == b || b == c || c == a) continue;  // its edges cancel each other
                  for (const auto [from, to, third] :
                       {Triangle{a, b, c}, Triangle{b, c, a}, Triangle{c, a, b}})
                      add(std::min(from, to), {std::max(from, to), third, triangle, from < to});
              }
          }) {
        for (std::size_t lower = 0; lower < uses_.size(); ++lower)
            std::ranges::sort(uses_[lower], {},
                              [](const EdgeUse& use) { return std::pair(use.upper, use.opposite); });
    }

    /// Calls visit(lower vertex, uses) for each edge.
    template <class Visit>
    void for_each(const Visit& visit) {
        for (std::size_t lower = 0; lower < uses_.size(); ++lower) {
            for (std::span<const EdgeUse> rest = uses_[lower]; !rest.empty();) {
                std::size_t count = 1;
                while (count < rest.size() && rest[count].upper == rest[0].upper) ++count;
                visit(static_cast<std::int32_t>(lower), rest.first(count));
                rest = rest.subspan(count);
            }
        }
    }

private:
    Lists<EdgeUse> uses_;
};

/// Returns whether any two neighbours face against each other.
bool count_faults(Edges& edges, MeshFacts& facts) {
    bool has_clash = false;
    edges.for_each([&](std::int32_t, std::span<const EdgeUse> uses) {
        facts.open_edges += uses.size() == 1;
        facts.non_manifold_edges += uses.size() > 2;
        has_clash |= uses.size() == 2 && uses[0].ascends == uses[1].ascends;
        // At one edge of the three.
        for (std::size_t i = 1; i < uses.size(); ++i)
            facts.duplicate_triangles +=
                uses[i].opposite == uses[i - 1].opposite && uses[i].opposite > uses[i].upper;
    });
    return has_clash;
}

/// Marks what must turn for each patch to face the way that most of its area does.
std::vector<bool> wrong_way(const JoinedMesh& mesh, Edges& edges) {
    struct Neighbour {
        std::int32_t triangle;
        bool clashes;
    };
    Lists<Neighbour> neighbours(mesh.triangles.size(), [&](const auto& add) {
        edges.for_each([&](std::int32_t, std::span<const EdgeUse> uses) {
            if (uses.size() != 2) return;
            for (const int i : {0, 1})
                add(uses[i].triangle, {uses[1 - i].triangle, uses[0].ascends == uses[1].ascends});
        });
    });
    std::vector<bool> turns(mesh.triangles.size()), seen(turns);
    std::vector<std::size_t> patch;
    for (std::size_t seed = 0; seed < turns.size(); ++seed) {
        if (seen[seed]) continue;
        seen[seed] = true;
        patch = {seed};
        double area_kept = 0;
        for (std::size_t i = 0; i < patch.size(); ++i) {
            const std::size_t here = patch[i];
            area_kept += (turns[here] ? -1 : 1) * length(mesh.area(here));
            for (const auto [other, clashes] : neighbours[here]) {
                if (seen[other]) continue;
                seen[other] = true;
                turns[other] = turns[here] != clashes;
                patch.push_back(other);
            }
        }
        if (area_kept >= 0) continue;
        for (const std::size_t triangle : patch) turns[triangle].flip();
    }
    return turns;
}

/// As many rim edges leave each vertex as reach it, so a walk along them always closes a loop.
std::vector<Loop> rim_loops(std::size_t vertices, Edges& edges, const std::vector<bool>& turned) {
    std::vector<std::pair<std::int32_t, std::int32_t>> open;
    edges.for_each([&](std::int32_t lower, std::span<const EdgeUse> uses) {
        int ascents = 0;
        for (const EdgeUse& use : uses) ascents += use.ascends != turned[use.triangle] ? 1 : -1;
        for (; ascents > 0; --ascents) open.emplace_back(lower, uses[0].upper);
        for (; ascents < 0; ++ascents) open.emplace_back(uses[0].upper, lower);
    });
    if (open.empty()) return {};
    Lists<std::int32_t> leaving(vertices, [&](const auto& add) {
        for (const auto& [from, to] : open) add(from, to);
    });
    std::vector<std::uint32_t> used(vertices);
    std::vector<Loop> loops;
    for (const auto& edge : open) {
        const std::int32_t start = edge.first;
        if (used[start] == leaving[start].size()) continue;
        Loop& loop = loops.emplace_back();
        for (std::int32_t here = start; loop.empty() || here != start; here = leaving[here][used[here]++])
            loop.push_back(here);
    }
    return loops;
}

}  // namespace

Topology orient_and_inspect(JoinedMesh& mesh) {
    Topology topology{
        {.vertices = mesh.vertices.size(), .triangles = mesh.triangles.size(), .box = mesh.box}};
    MeshFacts& facts = topology.facts;
    Edges edges(mesh);
    const std::vector<bool> turned =
        count_faults(edges, facts) ? wrong_way(mesh, edges) : std::vector<bool>(facts.triangles);
    topology.rim = rim_loops(facts.vertices, edges, turned);
    facts.closed = topology.rim.empty();
    for (std::size_t row = 0; row < facts.triangles; ++row) {
        Triangle& triangle = mesh.triangles[row];
        if (turned[row]) std::swap(triangle[1], triangle[2]), ++facts.flipped_triangles;
        facts.degenerate_triangles += mesh.is_degenerate(row);
    }
    face_outward(mesh, topology);
    return topology;
}

}  // namespace pointcl::sdf
