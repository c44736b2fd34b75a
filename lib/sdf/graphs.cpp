#include "sdf/graphs.hpp"

#include <algorithm>

#include "sdf/facet.hpp"
#include "sdf/lists.hpp"

namespace pointcl::sdf {
namespace {

using Numbers = std::vector<std::uint32_t>;

template <class Node, class Neighbours>
Graph upload_graph(Runtime& runtime, const std::vector<Node>& nodes, const Neighbours& neighbours_of) {
    Numbers graph(nodes.size() + 1);
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        graph[node] = static_cast<std::uint32_t>(graph.size());
        const auto neighbours = neighbours_of(node);
        graph.insert(graph.end(), neighbours.begin(), neighbours.end());
    }
    graph[nodes.size()] = static_cast<std::uint32_t>(graph.size());
    graph.resize(round_up(graph.size(), 4));
    const auto first = std::as_bytes(std::span(nodes)), second = std::as_bytes(std::span(graph));
    return {runtime.upload(
                first.size() + second.size(),
                [&](std::byte* memory) { std::ranges::copy(second, std::ranges::copy(first, memory).out); }),
            nodes.size()};
}

}  // namespace

Graph upload_vertex_graph(Runtime& runtime, const JoinedMesh& mesh) {
    std::vector<Float4> vertices(mesh.vertices.size());
    std::ranges::transform(mesh.vertices, vertices.begin(),
                           [](const Vector3& vertex) { return narrowed(vertex, 0); });
    Lists<std::uint32_t> edges(vertices.size(), [&](const auto& add) {
        for (const Triangle& triangle : mesh.triangles) {
            for (std::size_t i = 0; i < 3; ++i) {
                add(triangle[i], triangle[(i + 1) % 3]);
                add(triangle[i], triangle[(i + 2) % 3]);
            }
        }
    });
    return upload_graph(runtime, vertices, [&](std::size_t vertex) {
        const std::span others = edges[vertex];
        std::ranges::sort(others);
        return std::span(others.begin(), std::unique(others.begin(), others.end()));
    });
}

Graph upload_facet_graph(Runtime& runtime, const JoinedMesh& mesh, std::span<const std::int32_t> order) {
    // A step across a thinner triangle could gain less than rounding, so a ring goes on beyond it.
    constexpr float least_step = 2e-3F;
    constexpr std::size_t longest_ring = 96;
    std::vector<Facet> facets(order.size());
    std::ranges::transform(order, facets.begin(),
                           [&](std::int32_t triangle) { return facet_of(mesh, triangle); });
    Lists<std::uint32_t> fans(mesh.vertices.size(), [&](const auto& add) {
        for (std::uint32_t slot = 0; slot < order.size(); ++slot) {
            for (const std::int32_t vertex : mesh.triangles[order[slot]]) add(vertex, slot);
        }
    });
    std::vector<std::size_t> seen_from(order.size(), SIZE_MAX);
    return upload_graph(runtime, facets, [&](std::size_t centre) {
        Numbers ring{static_cast<std::uint32_t>(centre)};
        seen_from[centre] = centre;
        for (std::size_t i = 0; i < ring.size(); ++i) {
            if (i > 0 && facets[ring[i]].apex >= least_step) continue;
            for (const std::int32_t vertex : mesh.triangles[order[ring[i]]]) {
                for (const std::uint32_t slot : fans[vertex]) {
                    if (std::exchange(seen_from[slot], centre) != centre) ring.push_back(slot);
                    if (ring.size() > longest_ring) return Numbers{};
                }
            }
        }
        // One without area has no plane to trust, and its neighbours cover it.
        if (facets[centre].apex == 0) return Numbers{};
        std::erase_if(ring, [&](std::uint32_t slot) { return slot == centre || facets[slot].apex == 0; });
        return ring;
    });
}

}  // namespace pointcl::sdf
