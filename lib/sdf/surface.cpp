#include "sdf/surface.hpp"

#include <cmath>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "runtime/paced_launches.hpp"
#include "sdf/convexity.hpp"
#include "sdf/facet.hpp"
#include "sdf/rim.hpp"

namespace pointcl {
namespace {

void require_room(const Runtime& runtime, std::size_t triangles) {
    constexpr std::size_t most_in_short_loops = 1024;
    if (runtime.quirks().cuts_long_loops && triangles > most_in_short_loops) {
        fail(ErrorCode::unsupported,
             "{} cuts long loops short, so it takes at most {} triangles: choose another device",
             runtime.device().name(), most_in_short_loops);
    }
    const std::size_t each =
        sizeof(sdf::Facet) + sizeof(sdf::Corners) + (sizeof(sdf::OrientedBox) + sizeof(sdf::Shadow)) / 3;
    runtime.require_memory(triangles * each, fmt::format("a mesh of {} triangles", triangles));
}

/// The last one is repeated to fill its leaf.
Buffer upload_facets(Runtime& runtime, const sdf::JoinedMesh& mesh, std::span<const std::int32_t> order) {
    const std::size_t slots = round_up(order.size(), sdf::leaf_facets);
    return runtime.upload(slots * sizeof(sdf::Facet), [&](std::byte* memory) {
        parallel_for(slots, 1 << 15, [&](std::size_t begin, std::size_t end) {
            for (std::size_t slot = begin; slot < end; ++slot) {
                reinterpret_cast<sdf::Facet*>(memory)[slot] =
                    sdf::facet_of(mesh, order[std::min(slot, order.size() - 1)]);
            }
        });
    });
}

}  // namespace

Surface::Surface(const Context& context, const PointView& vertices, std::span<const Triangle> triangles) {
    Runtime& runtime = runtime_of(context);
    impl_ = runtime.stage("mesh", [&] {
        require_room(runtime, triangles.size());
        auto parts =
            std::make_shared<Impl>(Impl{.context = context, .mesh = sdf::join_vertices(vertices, triangles)});
        const sdf::Topology topology = sdf::orient_and_inspect(parts->mesh);
        runtime.report(0.3);
        sdf::BoxTree tree = sdf::build_box_tree(parts->mesh);
        runtime.report(0.8);
        parts->facts = topology.facts;
        parts->facts.convex = sdf::is_convex(parts->mesh, topology, tree);
        parts->triangle_size = std::sqrt(topology.area / static_cast<double>(triangles.size()));
        parts->is_body = topology.is_body;
        parts->boxes = runtime.upload(tree.boxes);
        parts->facets = upload_facets(runtime, parts->mesh, tree.order);
        parts->shadows = runtime.upload(tree.shadows);
        parts->corners = runtime.upload(tree.corners);
        parts->rim = runtime.upload(sdf::build_rim_tree(parts->mesh, topology.rim));
        parts->order = std::move(tree.order);
        return parts;
    });
}

const MeshFacts& Surface::facts() const {
    return impl_->facts;
}

std::size_t count_crossing_triangles(const Surface& surface) {
    const sdf::SurfaceParts& parts = sdf::parts_of(surface);
    if (parts.facts.convex) return 0;
    Runtime& runtime = runtime_of(parts.context);
    return runtime.stage("crossings", [&] {
        const Kernel kernel =
            runtime.kernel({"sdf/crossings.cl"}, "count_crossings", runtime.tuning().search_group);
        const Buffer count = runtime.upload(std::vector<std::uint32_t>{0});
        const std::size_t step = 64 * kernel.group * runtime.device().compute_units();
        paced_launches(runtime, parts.facts.triangles, {step, 1024 * step},
                       [&](std::size_t begin, std::size_t end) {
                           runtime.launch(kernel, end - begin,
                                          {parts.boxes, parts.facets, parts.corners, begin, end, count});
                       });
        return runtime.download<std::uint32_t>(count, 1).front();
    });
}

}  // namespace pointcl
