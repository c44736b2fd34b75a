// A mesh or a cloud as a classifier's sample.

#include <algorithm>
#include <unordered_map>

#include <pointcl/mesh_file.hpp>

#include "core/boxes.hpp"
#include "core/vectors.hpp"
#include "pipelines/infer/bulk.hpp"
#include "pipelines/shapes/sample.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;

Mesh mesh_of(const SampleFile& file) {
    Run& run = file.run;
    Mesh mesh =
        io::read_mesh(file.path(), {run.job.read.format, run.monitor.warn(), run.job.memory_limit / 4});
    if (file.rows && run.needs_fields() && file.format() == "ply") {
        *file.rows = file.read_points(file.read_options());
    } else if (file.rows) {
        for (const Vector3& vertex : mesh.vertices)
            file.rows->xyz.insert(file.rows->xyz.end(), vertex.begin(), vertex.end());
    }
    return mesh;
}

/// Without the strays, of which one would shrink the rest to a site.
Mesh cloud_of(const SampleFile& file) {
    Cloud cloud = file.read_points(file.read_options());
    Extent extent;
    extent.add(cloud.points());
    io::Units units;
    try {
        units = io::resolve_units(cloud.crs, extent.box, file.run.job.unit);
    } catch (const Error& error) {
        file.refuse(error.what());
    }
    const PointView lengths = cloud.points().scaled(units.scale);
    Mesh shape;
    shape.vertices.resize(cloud.size());
    for (std::size_t row = 0; row < cloud.size(); ++row) shape.vertices[row] = lengths[row];
    std::size_t kept = 0;
    for (const std::uint32_t row : Bulk(shape.vertices, 0).rows) shape.vertices[kept++] = shape.vertices[row];
    shape.vertices.resize(kept);
    if (file.rows) *file.rows = std::move(cloud);
    return shape;
}

/// Keeps the first vertex of each key. A mesh also loses the vertices that no triangle uses.
template <class KeyOf>
void merge_vertices(Mesh& shape, const KeyOf& key_of) {
    std::unordered_map<std::uint64_t, std::int32_t> rows;
    std::vector<Vector3> kept;
    const auto new_row = [&](std::int32_t row) {
        const auto [entry, is_new] = rows.try_emplace(key_of(row), static_cast<std::int32_t>(kept.size()));
        if (is_new) kept.push_back(shape.vertices[row]);
        return entry->second;
    };
    for (Triangle& triangle : shape.triangles) std::ranges::transform(triangle, triangle.begin(), new_row);
    for (std::int32_t row = 0; shape.triangles.empty() && row < std::ssize(shape.vertices); ++row)
        new_row(row);
    shape.vertices = std::move(kept);
}

/// Nearly the centre of the smallest ball around the points, by Badoiu and Clarkson's steps towards the
/// farthest. Unlike the mean, it does not depend on where the points are dense.
Vector3 ball_centre(const std::vector<Vector3>& points) {
    Box box = no_box;
    for (const Vector3& point : points) grow(box, point);
    Vector3 centre = 0.5 * (box.min + box.max);
    std::vector<double> squares(points.size());
    constexpr int first_step = 8, last_step = 40;
    for (int step = first_step; step <= last_step; ++step) {
        double most = 0;
        for (std::size_t i = 0; i < points.size(); ++i)
            most = std::max(most, squares[i] = dot(points[i] - centre, points[i] - centre));
        // Rounding must not choose among points that are equally far, such as a box's corners.
        Box farthest = no_box;
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (squares[i] >= most * (1 - 1e-4)) grow(farthest, points[i]);
        }
        centre = centre + 1.0 / step * (0.5 * (farthest.min + farthest.max) - centre);
    }
    return centre;
}

/// Detail far below a site only slows each step.
void coarsen(Mesh& shape, double scale) {
    constexpr std::size_t many = 10'000;
    if (shape.vertices.size() + shape.triangles.size() <= many) return;
    constexpr double cells_in_a_site = 4, most_cells = 1 << 20;
    const double cells = std::min(cells_in_a_site * scale, most_cells);
    merge_vertices(shape, [&](std::int32_t row) {
        std::uint64_t key = 0;
        for (const double coordinate : shape.vertices[row])
            key = key << 21 | static_cast<std::uint64_t>((coordinate + 1) * cells);
        return key;
    });
    for (Triangle& triangle : shape.triangles) std::ranges::sort(triangle);
    std::ranges::sort(shape.triangles);
    shape.triangles.erase(std::ranges::unique(shape.triangles).begin(), shape.triangles.end());
    shape.triangles.shrink_to_fit();
}

}  // namespace

Mesh read_shape(const SampleFile& file, double scale, const Axes& axes) {
    const bool is_mesh = io::is_mesh_file(file.path(), file.run.job.read.format);
    Mesh shape = is_mesh ? mesh_of(file) : cloud_of(file);
    if (shape.vertices.empty()) file.refuse("it has no valid point");
    if (is_mesh) merge_vertices(shape, [](std::int32_t row) { return static_cast<std::uint64_t>(row); });
    axes.turn(shape.vertices);

    const Vector3 centre = ball_centre(shape.vertices);
    double radius = 0;
    for (const Vector3& vertex : shape.vertices) radius = std::max(radius, length(vertex - centre));
    if (!std::isnormal(radius))
        file.refuse(radius < 1 ? "its points all lie in one place" : "its coordinates are too large");
    for (Vector3& vertex : shape.vertices) vertex = 0.5 / radius * (vertex - centre);
    coarsen(shape, scale);
    return shape;
}

}  // namespace pointcl::survey
