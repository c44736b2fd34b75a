#include "sdf/methods.hpp"

#include <fmt/core.h>

#include "core/vectors.hpp"
#include "sdf/layout.hpp"
#include "sdf/surface.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

/// The bounds come from the benchmark `sdf`. Nothing has measured a GPU, so that keeps to the tree.
bool climbs_facets(const Runtime& runtime, const Samples& samples, const MeshFacts& facts,
                   const SdfOptions& options) {
    if (options.method != SdfMethod::automatic) return options.method == SdfMethod::convex;
    return facts.convex && options.warm_start && runtime.tuning().lanes > 1 && samples.count() > 0;
}

/// Launches a kernel of kernels/sdf/staging.cl, with the graph in local memory if it fits.
void sweep_with_graph(const Sweep& sweep, std::string_view file, std::string_view name, bool climbs,
                      const Graph& graph, bool warm_start, std::vector<KernelArgument> arguments) {
    constexpr std::size_t kernels_own = 256;
    const std::size_t bytes = graph.buffer.bytes();
    // A larger copy would take longer than the group's work.
    const bool is_staged =
        bytes > 0 && bytes + kernels_own <= std::min<std::size_t>(sweep.runtime.local_memory(), 1 << 16);
    const Kernel kernel =
        sweep.runtime.kernel({file, fmt::format("-DCLIMB={:d} -DSTAGED={:d}", climbs, is_staged)}, name,
                             sweep.runtime.tuning().search_group);
    arguments.insert(arguments.end(), {graph.buffer, bytes / sizeof(Float4), graph.nodes,
                                       LocalMemory{is_staged ? bytes : sizeof(Float4)}, warm_start});
    sweep.in_tiles(kernel, arguments);
}

}  // namespace

void prepare(Runtime& runtime, const Samples& samples, const Surface& surface, const SdfOptions& options) {
    const SurfaceParts& parts = parts_of(surface);
    if (is_vertex_method(options.method) && parts.vertex_graph.nodes == 0)
        parts.vertex_graph = upload_vertex_graph(runtime, parts.mesh);
    if (climbs_facets(runtime, samples, parts.facts, options) && parts.facet_graph.nodes == 0)
        parts.facet_graph = upload_facet_graph(runtime, parts.mesh, parts.order);
}

void measure(const Sweep& sweep, const SdfOptions& options) {
    const SurfaceParts& parts = parts_of(sweep.object.surface);
    if (is_vertex_method(options.method)) {
        return sweep_with_graph(sweep, "sdf/vertex.cl", "vertex_distances",
                                options.method == SdfMethod::vertex_climb, parts.vertex_graph,
                                options.warm_start, {});
    }
    const bool climbs = climbs_facets(sweep.runtime, sweep.samples, parts.facts, options);
    const Vector3 half_sides = 0.5 / parts.mesh.unit_length * (parts.mesh.box.max - parts.mesh.box.min);
    sweep_with_graph(sweep, "sdf/exact.cl", "exact_distances", climbs, climbs ? parts.facet_graph : Graph{},
                     options.warm_start,
                     {parts.boxes, parts.facets, parts.shadows, parts.corners, parts.rim,
                      parts.rim.bytes() / sizeof(RimPart), narrowed(half_sides, 0), options.sign});
}

void describe(const Sweep& sweep, const Vector3& origin) {
    const SurfaceParts& parts = parts_of(sweep.object.surface);
    const Pose& pose = sweep.object.pose;
    const Vector3 centre = pose.apply(parts.mesh.centre) - origin;
    sweep.one_by_one(
        sweep.runtime.kernel({"sdf/describe.cl"}, "describe_nearest"),
        {parts.facets, narrowed(pose.rotation[0], centre[0]), narrowed(pose.rotation[1], centre[1]),
         narrowed(pose.rotation[2], centre[2]), sweep.results.buffer(Results::gradients),
         sweep.results.buffer(Results::closest_points)});
}

}  // namespace pointcl::sdf
