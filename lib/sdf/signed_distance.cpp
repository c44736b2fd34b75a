#include <pointcl/sdf.hpp>

#include <algorithm>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "core/rigid.hpp"
#include "runtime/array.hpp"
#include "sdf/methods.hpp"
#include "sdf/surface.hpp"

namespace pointcl {
namespace {

using namespace vectors;

bool needs_describing(const SdfOptions& options) {
    return options.gradients || options.closest_points || options.triangles;
}

/// Returns the scene's context.
const Context& check_query(const Scene& scene, const SdfOptions& options) {
    if (scene.empty()) fail(ErrorCode::invalid_argument, "signed_distance: the scene has no mesh");
    if (!(options.band >= 1e-30))
        fail(ErrorCode::invalid_argument, "signed_distance: the band must be at least 1e-30, not {}",
             options.band);
    if (sdf::is_vertex_method(options.method) && needs_describing(options)) {
        fail(ErrorCode::invalid_argument,
             "signed_distance: the vertex methods give no gradients, closest points or triangles");
    }
    const Context& context = sdf::parts_of(scene[0].surface).context;
    for (std::size_t number = 0; const auto& [surface, pose] : scene) {
        require_same_context(context, sdf::parts_of(surface).context, "signed_distance");
        if (!is_rigid(pose)) {
            fail(ErrorCode::invalid_argument,
                 "signed_distance: the pose of object {} is no rigid motion: {} and {}", number,
                 pose.rotation, pose.translation);
        }
        if (options.method == SdfMethod::convex && !surface.facts().convex) {
            fail(ErrorCode::invalid_data,
                 "signed_distance: object {} is not convex; take its convex hull, or another method", number);
        }
        ++number;
    }
    return context;
}

/// Precision matters most near the meshes.
Vector3 centre_of(const Scene& scene) {
    Vector3 sum{};
    for (const auto& [surface, pose] : scene) sum = sum + pose.apply(sdf::parts_of(surface).mesh.centre);
    return 1 / static_cast<double>(scene.size()) * sum;
}

SignedDistances query(const Context& context, const Scene& scene, const sdf::Samples& samples,
                      SdfOptions options, const Vector3& origin) {
    Runtime& runtime = runtime_of(context);
    options.method = sdf::choose_method(runtime, samples, scene, options);
    return runtime.stage("sdf", [&] {
        for (const SceneObject& object : scene) sdf::prepare(runtime, object.surface, options.method);
        sdf::Results results(context, samples, options);
        const std::size_t all_layers = samples.count() == 0 ? 0 : samples.size[0];
        double done = 0;
        for (std::size_t first = 0; first < all_layers; first += results.piece_layers()) {
            const std::size_t layers = std::min(results.piece_layers(), all_layers - first);
            const double share = static_cast<double>(layers) / static_cast<double>(all_layers * scene.size());
            const auto sweep = [&](std::size_t number, double own_share) {
                const double before = std::exchange(done, std::min(1.0, done + own_share));
                return sdf::Sweep{runtime,       samples, results,      first,  layers,
                                  scene[number], number,  options.band, before, done - before};
            };
            for (std::size_t number = 0; number < scene.size(); ++number)
                sdf::measure(sweep(number, share), options);
            for (std::size_t number = 0; number < scene.size() && needs_describing(options); ++number)
                sdf::describe(sweep(number, 0), options.sign, origin);
            results.keep(first, layers);
        }
        return results.finish(origin);
    });
}

}  // namespace

SignedDistances signed_distance(const Scene& scene, const Grid& grid, const SdfOptions& options) {
    const Context& context = check_query(scene, options);
    return query(context, scene, sdf::samples_of(grid), options, centre_of(scene));
}

SignedDistances signed_distance(const Scene& scene, const PointView& points, const SdfOptions& options) {
    const Context& context = check_query(scene, options);
    return signed_distance(scene, Points(context, points, centre_of(scene)), options);
}

SignedDistances signed_distance(const Scene& scene, const Points& points, const SdfOptions& options) {
    const Context& context = check_query(scene, options);
    require_same_context(context, context_of(points.xyz()), "signed_distance");
    const sdf::Samples samples = runtime_of(context).stage("index", [&] { return sdf::samples_of(points); });
    return query(context, scene, samples, options, points.origin());
}

}  // namespace pointcl
