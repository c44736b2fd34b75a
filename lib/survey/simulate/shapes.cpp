#include "survey/simulate/shapes.hpp"

#include <algorithm>
#include <cmath>

namespace pointcl::survey {
namespace {

constexpr Passage miss{.enter = 1, .leave = 0};

double dot(const Vector3& a, const Vector3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// Through the ball of radius 1. A ray without its z gives the upright, endless cylinder.
Passage through_ball(const Ray& ray) {
    const double a = dot(ray.direction, ray.direction);
    const double b = dot(ray.origin, ray.direction);
    const double c = dot(ray.origin, ray.origin) - 1;
    if (a == 0) return c <= 0 ? Passage{} : miss;
    const double discriminant = b * b - a * c;
    if (discriminant < 0) return miss;
    const double root = std::sqrt(discriminant);
    const double enter = (-b - root) / a;
    return {enter, (-b + root) / a, ray.at(enter)};
}

}  // namespace

void Passage::clip(const Ray& ray, const Vector3& outward, double limit) {
    const double speed = dot(outward, ray.direction);
    const double gap = limit - dot(outward, ray.origin);
    if (speed > 0) {
        leave = std::min(leave, gap / speed);
    } else if (speed < 0 && gap / speed > enter) {
        enter = gap / speed;
        normal = outward;
    } else if (speed == 0 && gap < 0) {
        *this = miss;
    }
}

void Passage::clip(const Ray& ray, std::size_t axis, double low, double high) {
    if (ray.direction[axis] == 0) {
        if (ray.origin[axis] < low || ray.origin[axis] > high) *this = miss;
        return;
    }
    const double inverse = 1 / ray.direction[axis];
    const double at_low = (low - ray.origin[axis]) * inverse;
    const double at_high = (high - ray.origin[axis]) * inverse;
    leave = std::min(leave, std::max(at_low, at_high));
    if (std::min(at_low, at_high) > enter) {
        enter = std::min(at_low, at_high);
        normal = {};
        normal[axis] = 1;
    }
}

Body::Body(const Solid& solid)
    : solid_(solid),
      cos_yaw_(std::cos(solid.yaw)),
      sin_yaw_(std::sin(solid.yaw)),
      inverse_size_{1 / solid.half_size[0], 1 / solid.half_size[1], 1 / solid.half_size[2]} {}

Vector3 Body::to_unit(const Vector3& vector) const {
    return {(cos_yaw_ * vector[0] + sin_yaw_ * vector[1]) * inverse_size_[0],
            (cos_yaw_ * vector[1] - sin_yaw_ * vector[0]) * inverse_size_[1], vector[2] * inverse_size_[2]};
}

Passage Body::passage(const Ray& ray) const {
    const Vector3& centre = solid_.centre;
    // The direction is left unnormalised, so that ranges stay the world's.
    const Ray unit{to_unit({ray.origin[0] - centre[0], ray.origin[1] - centre[1], ray.origin[2] - centre[2]}),
                   to_unit(ray.direction)};
    if (solid_.shape == Shape::ellipsoid) return through_ball(unit);
    Passage result;
    if (solid_.shape == Shape::cylinder) {
        result =
            through_ball({{unit.origin[0], unit.origin[1], 0}, {unit.direction[0], unit.direction[1], 0}});
        if (result.empty()) return result;
    } else {
        result.clip(unit, 0, -1, 1);
        result.clip(unit, 1, -1, 1);
    }
    result.clip(unit, 2, -1, 1);
    if (solid_.shape == Shape::gable) {
        result.clip(unit, Vector3{0, 2, 1}, 1);
        result.clip(unit, Vector3{0, -2, 1}, 1);
    }
    return result;
}

double Body::incidence(const Ray& ray, const Passage& passage) const {
    const Vector3& normal = passage.normal;
    const Vector3 stretched{normal[0] * inverse_size_[0], normal[1] * inverse_size_[1],
                            normal[2] * inverse_size_[2]};
    return std::abs(dot(normal, to_unit(ray.direction))) / std::sqrt(dot(stretched, stretched));
}

Vector3 Body::reach() const {
    const auto [x, y, z] = solid_.half_size;
    const double cos = std::abs(cos_yaw_);
    const double sin = std::abs(sin_yaw_);
    if (solid_.shape == Shape::cylinder || solid_.shape == Shape::ellipsoid) {
        return {std::hypot(cos * x, sin * y), std::hypot(sin * x, cos * y), z};
    }
    return {cos * x + sin * y, sin * x + cos * y, z};
}

}  // namespace pointcl::survey
