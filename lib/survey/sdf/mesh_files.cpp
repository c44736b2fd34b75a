#include "survey/sdf/mesh_files.hpp"

#include <pointcl/mesh_file.hpp>
#include <pointcl/pose_file.hpp>

#include "core/boxes.hpp"
#include "core/fail.hpp"
#include "core/vectors.hpp"
#include "survey/job/outputs.hpp"
#include "survey/sdf/mesh_warnings.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;

/// What the library takes for a bad argument is here a fault of the file.
template <class Work>
auto blaming(const Path& path, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        if (error.code() == ErrorCode::cancelled) throw;
        fail(error.code() == ErrorCode::invalid_argument ? ErrorCode::invalid_data : error.code(), "{}: {}",
             path.string(), error.what());
    }
}

Box box_of_triangles(const Mesh& mesh, const Vector3& scale = {1, 1, 1}, const Pose& pose = {}) {
    const PointView vertices = PointView(mesh.vertices).scaled(scale);
    Box box = no_box;
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::int32_t corner : triangle) grow(box, pose.apply(vertices[corner]));
    }
    return box;
}

}  // namespace

MeshFiles::MeshFiles(Run& run, const SdfJobOptions& options) : run_(run), options_(options) {
    for (const auto& [path, pose_path] : options.meshes) {
        const Path place = place_of(path);
        if (!bodies_.contains(place)) bodies_.emplace(place, read(path));
        Copy& copy = copies_.emplace_back(Copy{&bodies_.at(place)});
        const Box& box = copy.body->box;
        if (!pose_path.empty())
            copy.pose = io::read_pose(pose_path, {0.5 * (box.min + box.max), run.monitor.warn()});
    }
}

MeshFiles::Body MeshFiles::read(const Path& path) {
    Mesh mesh = run_.monitor.timed("read", [&] {
        return io::read_mesh(path, {.warn = run_.monitor.warn(), .memory_limit = run_.job.memory_limit / 2});
    });
    if (options_.convex_hull) {
        // A file may hold vertices that no triangle uses.
        std::vector<bool> is_used(mesh.vertices.size());
        std::vector<Vector3> used;
        for (const Triangle& triangle : mesh.triangles) {
            for (const std::int32_t corner : triangle) {
                if (!is_used[corner]) used.push_back(mesh.vertices[corner]);
                is_used[corner] = true;
            }
        }
        mesh = run_.monitor.timed(
            "hull", [&] { return blaming(path, [&] { return convex_hull(PointView(used)); }); });
    }
    const Box box = box_of_triangles(mesh);
    return {path, std::move(mesh), box};
}

std::size_t MeshFiles::bytes() const {
    constexpr std::size_t bytes_per_triangle = 400;
    std::size_t triangles = 0;
    for (const auto& [place, body] : bodies_) triangles += body.mesh.triangles.size();
    return triangles * bytes_per_triangle;
}

void MeshFiles::prepare(Body& body) {
    const Context& context = run_.contexts().front();
    blaming(body.path, [&] {
        const Surface& surface = body.surface.emplace(
            context, PointView(body.mesh.vertices).scaled(run_.units.scale), body.mesh.triangles);
        body.report = {surface.facts(), count_crossing_triangles(surface)};
    });
    body.report.facts.box = body.box;
    for (const std::string& warning : mesh_warnings(body.report, options_.sdf))
        run_.monitor.warn()(fmt::format("{}: {}", body.path.string(), warning));
    if (options_.sdf.method == SdfMethod::convex && !body.report.facts.convex) {
        fail(ErrorCode::invalid_data, "{}: the mesh is not convex; take its convex hull, or another method",
             body.path.string());
    }
}

PlacedMeshes MeshFiles::place() && {
    const Vector3& scale = run_.units.scale;
    PlacedMeshes placed{.box = no_box};
    for (auto [body, pose] : copies_) {
        if (!body->surface) prepare(*body);
        for (std::size_t axis = 0; axis < 3; ++axis) pose.translation[axis] *= scale[axis];
        placed.scene.push_back({body->surface.value(), pose});
        placed.reports.push_back(body->report);
        grow(placed.box, box_of_triangles(body->mesh, scale, pose));
    }
    copies_.clear();
    bodies_.clear();
    return placed;
}

}  // namespace pointcl::survey
