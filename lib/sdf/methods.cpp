#include "sdf/methods.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/vectors.hpp"
#include "sdf/layout.hpp"
#include "sdf/surface.hpp"

namespace pointcl::sdf {
namespace {

using namespace vectors;

/// As in kernels/sdf/exact.cl.
enum class SignRule { solid, sheet, none, hollow };

/// Around a body the winding number is about 0, so its side of 0 says nothing. Behind a body's faces is its
/// inside, or for a room or a tunnel, whose faces were turned, its outside.
SignRule sign_rule(const SurfaceParts& parts, SdfSign sign) {
    if (sign != SdfSign::sheet || !parts.is_body) return static_cast<SignRule>(sign);
    return parts.facts.inside_out ? SignRule::hollow : SignRule::solid;
}

/// Launches a kernel of kernels/sdf/staging.cl, with the graph in local memory if it fits.
void sweep_with_graph(const Sweep& sweep, std::string_view file, std::string_view name, bool climbs,
                      const Graph& graph, bool warm_start, std::vector<KernelArgument> arguments) {
    constexpr std::size_t kernels_own = 256;
    const std::size_t bytes = graph.buffer.bytes();
    // A larger copy would take longer than the group's work.
    const bool is_staged =
        bytes > 0 && bytes + kernels_own <= std::min<std::size_t>(sweep.runtime.local_memory(), 1 << 16);
    // On a GPU many items must share a copy, or few would fit the device at once.
    const Tuning& tuning = sweep.runtime.tuning();
    const std::size_t group = is_staged && tuning.lanes == 1 ? tuning.group : tuning.search_group;
    const Kernel kernel = sweep.runtime.kernel(
        {file, fmt::format("-DCLIMB={:d} -DSTAGED={:d}", climbs, is_staged)}, name, group);
    arguments.insert(arguments.end(), {graph.buffer, bytes / sizeof(Float4), graph.nodes,
                                       LocalMemory{is_staged ? bytes : sizeof(Float4)}, warm_start});
    sweep.in_tiles(kernel, arguments);
}

}  // namespace

SdfMethod choose_method(const Runtime& runtime, const Samples& samples, const Scene& scene,
                        const SdfOptions& options) {
    if (options.method != SdfMethod::automatic) return options.method;
    // Where the benchmark `convex` shows a gain. It has not run on a GPU. A band or a nearer object cuts the
    // tree's search short, but hardly a climb.
    constexpr std::size_t least_triangles = 64, least_samples_each = 64;
    const MeshFacts& facts = scene[0].surface.facts();
    const bool climb_pays =
        facts.triangles >= least_triangles && samples.count() >= least_samples_each * facts.triangles &&
        runtime.tuning().lanes > 1 && options.warm_start && std::isinf(options.band) && scene.size() == 1;
    return facts.convex && climb_pays ? SdfMethod::convex : SdfMethod::tree;
}

void prepare(Runtime& runtime, const Surface& surface, SdfMethod method) {
    const SurfaceParts& parts = parts_of(surface);
    if (is_vertex_method(method) && parts.vertex_graph.nodes == 0)
        parts.vertex_graph = upload_vertex_graph(runtime, parts.mesh);
    if (method == SdfMethod::convex && parts.facet_graph.nodes == 0)
        parts.facet_graph = upload_facet_graph(runtime, parts.mesh, parts.order);
}

void measure(const Sweep& sweep, const SdfOptions& options) {
    const SurfaceParts& parts = parts_of(sweep.object.surface);
    if (is_vertex_method(options.method)) {
        return sweep_with_graph(sweep, "sdf/vertex.cl", "vertex_distances",
                                options.method == SdfMethod::vertex_climb, parts.vertex_graph,
                                options.warm_start, {});
    }
    const bool climbs = options.method == SdfMethod::convex;
    // Triangles between packets, up to which one is a good seed for the next.
    constexpr double warm_steps = 10;
    const Vector3 half_sides = 0.5 / parts.mesh.unit_length * (parts.mesh.box.max - parts.mesh.box.min);
    sweep_with_graph(sweep, "sdf/exact.cl", "exact_distances", climbs, climbs ? parts.facet_graph : Graph{},
                     options.warm_start,
                     {parts.boxes, parts.facets, parts.shadows, parts.corners, parts.rim,
                      parts.rim.bytes() / sizeof(RimPart), narrowed(half_sides, 0),
                      sign_rule(parts, options.sign), static_cast<float>(warm_steps * parts.triangle_size)});
}

void describe(const Sweep& sweep, SdfSign sign, const Vector3& origin) {
    const SurfaceParts& parts = parts_of(sweep.object.surface);
    const Pose& pose = sweep.object.pose;
    const Vector3 centre = pose.apply(parts.mesh.centre) - origin;
    sweep.one_by_one(sweep.runtime.kernel({"sdf/describe.cl"}, "describe_nearest"),
                     {parts.facets, sign_rule(parts, sign) == SignRule::hollow ? -1.0F : 1.0F,
                      narrowed(pose.rotation[0], centre[0]), narrowed(pose.rotation[1], centre[1]),
                      narrowed(pose.rotation[2], centre[2]), sweep.results.buffer(Results::gradients),
                      sweep.results.buffer(Results::closest_points)});
}

}  // namespace pointcl::sdf
