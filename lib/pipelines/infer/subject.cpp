#include "pipelines/infer/subject.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <pointcl/mesh_file.hpp>

#include "core/vectors.hpp"
#include "io/extension.hpp"
#include "pipelines/infer/attributes.hpp"
#include "pipelines/infer/common.hpp"
#include "survey/job/hold.hpp"
#include "survey/simulate/random.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;

/// What a point takes beside its row of the cloud: as a sample, in lists of rows, in votes and as a result.
std::size_t work_bytes(const InferPlan& plan) {
    constexpr std::size_t lists_and_results = 48;
    return sizeof(Vector3) + 2 * sizeof(Triple) + lists_and_results +
           (plan.classifies ? 0 : plan.candidates.size() * sizeof(float));
}

Cloud hold_points(Run& run, const InferPlan& plan) {
    const auto cost = [&](const Cloud& cloud) { return point_bytes(cloud) + work_bytes(plan); };
    return std::move(hold_inputs(run, true, cost).front());
}

/// Only a PLY file's vertices have fields.
Cloud vertices_of(Run& run, const InferPlan& plan, const Mesh& mesh) {
    Input& input = run.inputs.front();
    const std::string& format = run.job.read.format;
    const bool uses_fields = run.needs_fields() || plan.takes(InputChannels::colour) || plan.labels != "";
    if (uses_fields && io::extension_of(input.path, format) == ".ply") return hold_points(run, plan);
    Cloud cloud;
    for (const Vector3& vertex : mesh.vertices)
        cloud.xyz.insert(cloud.xyz.end(), vertex.begin(), vertex.end());
    input.points = cloud.size();
    input.extent.add(cloud.points());
    return cloud;
}

/// Points spread evenly over triangles.
class SurfaceSampler {
public:
    SurfaceSampler(const Samples& vertices, const std::vector<Triangle>& triangles)
        : vertices_(vertices), triangles_(triangles) {
        double sum = 0;
        areas_.reserve(triangles.size());
        for (const Triangle& triangle : triangles) areas_.push_back(sum += length(normal_of(triangle)) / 2);
    }

    [[nodiscard]] double area() const { return areas_.back(); }

    [[nodiscard]] Samples draw(std::size_t count, bool with_normals) const {
        Samples samples;
        Random random(0);
        for (std::size_t i = 0; i < count; ++i) {
            const auto found = std::upper_bound(areas_.begin(), areas_.end() - 1, random.uniform(0, area()));
            const Triangle& triangle = triangles_[found - areas_.begin()];
            double u = random.uniform(), v = random.uniform();
            if (u + v > 1) u = 1 - u, v = 1 - v;
            samples.positions.push_back(blend(vertices_.positions, triangle, u, v));
            if (!vertices_.colours.empty())
                samples.colours.push_back(blend(vertices_.colours, triangle, u, v));
            if (with_normals) samples.normals.push_back(direction_of(normal_of(triangle)));
        }
        return samples;
    }

private:
    [[nodiscard]] Vector3 normal_of(const Triangle& triangle) const {
        const std::vector<Vector3>& at = vertices_.positions;
        return cross(at[triangle[1]] - at[triangle[0]], at[triangle[2]] - at[triangle[0]]);
    }

    template <class T>
    static std::array<T, 3> blend(const std::vector<std::array<T, 3>>& values, const Triangle& triangle,
                                  double u, double v) {
        const auto &a = values[triangle[0]], &b = values[triangle[1]], &c = values[triangle[2]];
        std::array<T, 3> result{};
        for (std::size_t i = 0; i < 3; ++i)
            result[i] = static_cast<T>(a[i] + u * (b[i] - a[i]) + v * (c[i] - a[i]));
        return result;
    }

    const Samples& vertices_;
    const std::vector<Triangle>& triangles_;
    std::vector<double> areas_;  ///< Up to and with each triangle.
};

/// A shape gets a few passes' worth. In a scene, even a bare floor fills each block's pass.
double samples_for(const InferPlan& plan, double area) {
    const double passes = plan.block_size > 0 ? area / plan.block_size / plan.block_size : 8;
    return std::ceil(std::max(passes, 1.0) * static_cast<double>(plan.points));
}

void spread_over(Run& run, const InferPlan& plan, const Mesh& mesh, Subject& subject) {
    const SurfaceSampler sampler(subject.samples, mesh.triangles);
    if (!std::isnormal(sampler.area())) refuse_input(run, "the triangles have no area to take points from");
    const double count = samples_for(plan, sampler.area());
    constexpr double most_samples = 1 << 28;
    if (count > most_samples) {
        refuse_input(run, fmt::format("an area of {:.3g} square metres is too large for blocks of {} m; "
                                      "--unit can name another unit",
                                      sampler.area(), plan.block_size));
    }
    const std::size_t held = subject.cloud.size() * (point_bytes(subject.cloud) + work_bytes(plan)) +
                             mesh.triangles.size() * (sizeof(Triangle) + sizeof(double));
    run.memory.require_whole("sampling this mesh",
                             static_cast<double>(held) + count * static_cast<double>(work_bytes(plan)));
    Samples drawn = sampler.draw(static_cast<std::size_t>(count), plan.takes(InputChannels::normal));
    subject.vertices = std::exchange(subject.samples, std::move(drawn)).positions;
}

}  // namespace

Subject read_subject(Run& run, const InferPlan& plan) {
    const Input& input = run.inputs.front();
    const std::string& format = run.job.read.format;
    std::optional<Mesh> mesh;
    if (io::is_mesh_file(input.path, format)) {
        const io::MeshReadOptions options{format, run.monitor.warn(), run.job.memory_limit / 3};
        mesh = run.monitor.timed("read", [&] { return io::read_mesh(input.path, options); });
    }
    Subject subject{mesh ? vertices_of(run, plan, *mesh) : hold_points(run, plan)};
    const Cloud& cloud = subject.cloud;
    if (mesh && mesh->vertices.size() != cloud.size()) input.fail_as_changed();
    run.check_coordinates(input);
    run.agree_on_units();
    if (input.extent.valid_points == 0) return subject;

    run.monitor.timed("prepare", [&] {
        Samples& samples = subject.samples;
        const PointView lengths = cloud.points().scaled(run.units.scale);
        samples.positions.reserve(cloud.size());
        for (std::size_t row = 0; row < cloud.size(); ++row) samples.positions.push_back(lengths[row]);
        if (plan.takes(InputChannels::colour)) samples.colours = colours_of(run, cloud);
        if (plan.takes(InputChannels::normal) && !mesh) samples.normals = normals_of(run, cloud);
        if (mesh) spread_over(run, plan, *mesh, subject);
        plan.axes.turn(samples.positions);
        plan.axes.turn(samples.normals);
        plan.axes.turn(subject.vertices);
    });
    return subject;
}

}  // namespace pointcl::survey
