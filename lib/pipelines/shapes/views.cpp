#include "pipelines/shapes/views.hpp"

#include <algorithm>

#include <pointcl/pose.hpp>

#include "core/vectors.hpp"

namespace pointcl::survey {
namespace {

using namespace vectors;
using Matrix = std::array<Vector3, 3>;

constexpr double most_warp = 0.1;   ///< Added to each entry of the identity.
constexpr double most_shift = 0.1;  ///< Of the sample's width, or of a film's grid.

Matrix random_turn(Rotation rotation, Random& random) {
    if (rotation == Rotation::none) return Pose().rotation;
    // A quaternion of normal values is uniform over the turns that its axes allow.
    const double x = random.normal(), y = random.normal(), z = random.normal(), w = random.normal();
    return Pose::from_quaternion({rotation == Rotation::any ? x : 0, rotation == Rotation::about_z ? 0 : y,
                                  rotation == Rotation::about_y ? 0 : z, w})
        .rotation;
}

View random_view(const SparseInput& input, Random random, double warp) {
    View view;
    if (input.source == SparseSource::frames) {
        for (std::size_t axis = 0; axis < input.grid.dimensions; ++axis)
            view.shift[axis] = random.uniform(-1, 1) * std::max(1.0, most_shift / 2 * input.grid.size[axis]);
        return view;
    }
    const Matrix turn = random_turn(input.rotation, random);
    for (std::size_t row = 0; row < 3; ++row) {
        Vector3 sum = turn[row];
        for (std::size_t other = 0; other < 3; ++other) {
            const bool mixes_time = input.source == SparseSource::strokes && (row == 2) != (other == 2);
            if (!mixes_time) sum = sum + random.uniform(-warp, warp) * turn[other];
        }
        view.matrix[row] = input.scale * sum;
        const double reach = std::min(most_shift * input.scale, (room_in(input) - input.scale) / 2);
        view.shift[row] = random.uniform(-1, 1) * std::max(reach, 0.5);
    }
    return view;
}

void move(std::vector<Vector3>& points, const View& view) {
    for (Vector3& point : points) {
        point = {dot(view.matrix[0], point) + view.shift[0], dot(view.matrix[1], point) + view.shift[1],
                 dot(view.matrix[2], point) + view.shift[2]};
    }
}

Voxels voxelize_clouds(const Context& context, std::span<const Mesh> clouds, const Placement& placement) {
    std::vector<Vector3> points;
    Offsets offsets{0};
    for (const Mesh& cloud : clouds) {
        points.insert(points.end(), cloud.vertices.begin(), cloud.vertices.end());
        offsets.push_back(std::ssize(points));
    }
    return voxelize(Batch(Points(context, PointView(points), {}), offsets), placement);
}

Voxels voxelize_shapes(const Context& context, std::span<const Mesh> shapes, const Placement& placement) {
    std::vector<Sites> parts;
    while (true) {
        const bool are_clouds = shapes.front().triangles.empty();
        const auto differs = [&](const Mesh& shape) { return shape.triangles.empty() != are_clouds; };
        const std::span<const Mesh> alike(shapes.begin(), std::ranges::find_if(shapes, differs));
        Voxels part =
            are_clouds ? voxelize_clouds(context, alike, placement) : voxelize(context, alike, placement);
        shapes = shapes.subspan(alike.size());
        if (shapes.empty() && parts.empty()) return part;
        parts.push_back(part.sites);
        if (shapes.empty()) break;
    }
    const Sites sites = Sites::join(parts);
    return {sites, Array::upload(context, std::vector<float>(sites.size(), 1), {sites.size(), 1})};
}

std::function<Voxels(const Context&)> place_changes(const SharedSamples& samples,
                                                    const std::vector<View>& views, const SiteGrid& grid) {
    const std::size_t axes = grid.dimensions;
    Changes all{std::get<Changes>(*samples.front()).channels};
    Offsets offsets{0};
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const auto& [channels, coordinates, features] = std::get<Changes>(*samples[i]);
        std::vector<std::int32_t> shift(axes), site(axes);
        for (std::size_t axis = 0; axis < axes; ++axis)
            shift[axis] = static_cast<std::int32_t>(std::lround(views[i].shift[axis]));
        for (std::size_t row = 0; row * axes < coordinates.size(); ++row) {
            bool is_inside = true;
            for (std::size_t axis = 0; axis < axes; ++axis) {
                site[axis] = coordinates[row * axes + axis] + shift[axis];
                is_inside = is_inside && site[axis] >= 0 && site[axis] < grid.size[axis];
            }
            if (!is_inside) continue;
            const auto own = std::span(features).subspan(row * channels, channels);
            all.coordinates.insert(all.coordinates.end(), site.begin(), site.end());
            all.features.insert(all.features.end(), own.begin(), own.end());
        }
        offsets.push_back(static_cast<std::int64_t>(all.coordinates.size() / axes));
    }
    return [all = std::move(all), offsets, grid](const Context& context) -> Voxels {
        const auto sites = static_cast<std::size_t>(offsets.back());
        return {Sites(Array::upload(context, all.coordinates, {sites, grid.dimensions}), grid, offsets),
                Array::upload(context, all.features, {sites, all.channels})};
    };
}

}  // namespace

double room_in(const SparseInput& input) {
    const double size = std::ranges::min(input.grid.size);
    if (input.grid.lattice == Lattice::cubic) return size;
    // The ball in a regular simplex, and for a drawing the cube in that ball.
    const auto axes = static_cast<double>(input.grid.dimensions);
    const double diameter = size * std::sqrt(2 / (axes * (axes + 1)));
    return input.source == SparseSource::strokes ? diameter / std::sqrt(axes) : diameter;
}

View training_view(const SparseInput& input, Random random) {
    return random_view(input, random, most_warp);
}

View fold_view(const SparseInput& input, std::size_t fold) {
    if (input.rotation != Rotation::none) return random_view(input, Random(fold), 0);
    if (fold > 0) return random_view(input, Random(fold), most_warp);
    return {.matrix = {{{input.scale, 0, 0}, {0, input.scale, 0}, {0, 0, input.scale}}}};
}

std::function<Voxels(const Context&)> place(const SharedSamples& samples, const std::vector<View>& views,
                                            const SiteGrid& grid) {
    if (std::holds_alternative<Changes>(*samples.front())) return place_changes(samples, views, grid);
    std::vector<Mesh> shapes;
    std::vector<Drawing> drawings;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        if (const Mesh* shape = std::get_if<Mesh>(samples[i].get())) {
            move(shapes.emplace_back(*shape).vertices, views[i]);
        } else {
            for (Polyline& line : drawings.emplace_back(std::get<Drawing>(*samples[i]))) move(line, views[i]);
        }
    }
    return [shapes = std::move(shapes), drawings = std::move(drawings), grid](const Context& context) {
        return shapes.empty() ? voxelize(context, drawings, centred(grid))
                              : voxelize_shapes(context, shapes, centred(grid));
    };
}

}  // namespace pointcl::survey
