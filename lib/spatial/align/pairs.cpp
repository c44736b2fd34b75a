#include "spatial/align/pairs.hpp"

#include <algorithm>

#include <pointcl/density.hpp>
#include <pointcl/knn.hpp>
#include <pointcl/normals.hpp>

#include "core/vectors.hpp"

namespace pointcl::icp {
namespace {

using namespace vectors;

constexpr double least_cosine = 0.8;  // between the normals of a pair

Vector3 normal_at(const Surface& surface, std::size_t row) {
    return {surface.normals[3 * row], surface.normals[3 * row + 1], surface.normals[3 * row + 2]};
}

}  // namespace

Surface::Surface(const Context& context, Places given)
    : places(std::move(given)), index(context, PointView(places)) {
    const Normals planes = pointcl::normals(index, {.k = plane_neighbors});
    normals = planes.directions().download<float>();
    curvatures = planes.curvatures().download<float>();
}

double Surface::spacing() const {
    auto spacings = density(index, {.k = 4, .measure = DensityMeasure::spacing}).download<float>();
    const auto middle = spacings.begin() + std::ssize(spacings) / 2;
    std::ranges::nth_element(spacings, middle);
    return *middle;
}

Vector3 Pair::normal() const {
    const Vector3 sum = source_normal + target_normal;
    return 1 / length(sum) * sum;
}

double Pair::residual() const {
    return dot(normal(), gap);
}

double Pair::weight(double tolerance) const {
    const double ratio = residual() / tolerance, damping = 1 + ratio * ratio;
    return trust / (damping * damping);  // Geman and McClure's
}

std::vector<Pair> find_pairs(const Surface& source, const Pose& pose, const Surface& target, double reach) {
    const Places places = moved(source.places, pose);
    const auto nearest =
        knn(target.index, PointView(places), {.k = 1, .radius = reach}).indices().download<std::int32_t>();
    // What overhangs the target's edge all chooses the same few places, and must not drag the rest.
    std::vector<float> suitors(target.places.size());
    for (const std::int32_t match : nearest) {
        if (match >= 0) ++suitors[match];
    }
    const Pose turn{pose.rotation};
    std::vector<Pair> pairs;
    pairs.reserve(places.size());
    for (std::size_t sample = 0; sample < places.size(); ++sample) {
        if (nearest[sample] < 0) continue;
        const auto match = static_cast<std::size_t>(nearest[sample]);
        const Vector3 own = turn.apply(normal_at(source, sample)), other = normal_at(target, match);
        const double cosine = dot(own, other);
        const double roughness = (source.curvatures[sample] + target.curvatures[match]) / flat_curvature;
        pairs.push_back({sample, places[sample], target.places[match] - places[sample], own,
                         std::copysign(1.0, cosine) * other,
                         std::abs(cosine) < least_cosine ? 0 : 1 / ((1 + roughness) * suitors[match])});
    }
    return pairs;
}

}  // namespace pointcl::icp
