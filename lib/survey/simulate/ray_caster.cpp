#include "survey/simulate/ray_caster.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pointcl::survey {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// Room above and below, so that rounding never loses a surface at the very top or bottom.
constexpr double slack = 1e-3;

}  // namespace

RayCaster::RayCaster(const World& world)
    : cover_(world.cover),
      cell_size_(world.cell_size),
      counts_{static_cast<int>(std::lround(2 * world.half_width / world.cell_size)),
              static_cast<int>(std::lround(2 * world.half_depth / world.cell_size))},
      bounds_{{-world.half_width, -world.half_depth, infinity},
              {world.half_width, world.half_depth, -infinity}} {
    add_ground(world);
    for (const Solid& solid : world.solids) add_body(solid);
}

int RayCaster::cell_along(std::size_t axis, double coordinate) const {
    return std::clamp(static_cast<int>((coordinate - bounds_.min[axis]) / cell_size_), 0, counts_[axis] - 1);
}

void RayCaster::add_ground(const World& world) {
    const double size = cell_size_;
    for (int row = 0; row < counts_[1]; ++row) {
        for (int column = 0; column < counts_[0]; ++column) {
            const double x = bounds_.min[0] + column * size;
            const double y = bounds_.min[1] + row * size;
            const std::array z{world.height(x, y), world.height(x + size, y), world.height(x, y + size),
                               world.height(x + size, y + size)};
            const std::array ground{z[0], (z[1] - z[0]) / size, (z[2] - z[0]) / size,
                                    (z[0] - z[1] - z[2] + z[3]) / (size * size)};
            cells_.push_back({x, y, ground, std::ranges::max(z) + slack});
            bounds_.min[2] = std::min(bounds_.min[2], std::ranges::min(z) - slack);
            bounds_.max[2] = std::max(bounds_.max[2], cells_.back().ground_top + slack);
        }
    }
}

void RayCaster::add_body(const Solid& solid) {
    const auto index = static_cast<std::uint32_t>(bodies_.size());
    const Vector3 reach = bodies_.emplace_back(solid).reach();
    const auto [x, y, z] = solid.centre;
    const Occupant occupant{index, z - reach[2] - slack, z + reach[2] + slack};
    bounds_.max[2] = std::max(bounds_.max[2], occupant.top);
    for (int row = cell_along(1, y - reach[1]); row <= cell_along(1, y + reach[1]); ++row) {
        for (int column = cell_along(0, x - reach[0]); column <= cell_along(0, x + reach[0]); ++column) {
            cell_at(column, row).occupants.push_back(occupant);
        }
    }
}

std::optional<Hit> RayCaster::hit_ground(const Cell& cell, const Ray& ray, double from, double to) const {
    const Vector3 start = ray.at(from);
    const double u = start[0] - cell.x;
    const double v = start[1] - cell.y;
    const auto [dx, dy, dz] = ray.direction;
    const auto [g0, g1, g2, g3] = cell.ground;
    // The ray's height above the patch, s past `from`, is a s^2 + b s + c.
    const double a = -g3 * dx * dy;
    const double b = dz - (g1 + g3 * v) * dx - (g2 + g3 * u) * dy;
    const double c = start[2] - (g0 + g1 * u + g2 * v + g3 * u * v);
    double s = 0;
    if (c > 0) {
        // This form of the first root also holds on flat ground, where a = 0.
        const double discriminant = b * b - 4 * a * c;
        if (discriminant < 0) return {};
        const double divisor = std::sqrt(discriminant) - b;
        if (divisor <= 0) return {};
        s = 2 * c / divisor;
    }
    if (from + s > to) return {};
    const double slope_x = g1 + g3 * (v + s * dy);
    const double slope_y = g2 + g3 * (u + s * dx);
    const double incidence = std::abs(b + 2 * a * s) / std::sqrt(1 + slope_x * slope_x + slope_y * slope_y);
    return Hit{from + s, incidence, cover_(start[0] + s * dx, start[1] + s * dy)};
}

std::optional<Hit> RayCaster::hit_body(std::uint32_t index, const Ray& ray, const Stretch& stretch,
                                       const Random& random) const {
    const Body& body = bodies_[index];
    const Passage passage = body.passage(ray);
    if (passage.empty() || passage.leave < stretch.nearest || passage.enter > stretch.farthest) return {};
    const Material& material = body.solid().material;
    if (material.foliage == 0) return Hit{passage.enter, body.incidence(ray, passage), material};
    // Keyed by the body, so that every cell it reaches into finds the same leaf.
    Random leaf = random.fork(index);
    const double range =
        std::max(passage.enter, stretch.nearest_leaf) + leaf.exponential() / material.foliage;
    if (range > std::min(passage.leave, stretch.farthest)) return {};
    return Hit{range, leaf.uniform(0.2, 1), material};
}

std::optional<Hit> RayCaster::cast(const Ray& ray, const Stretch& stretch, const Random& random) const {
    Passage inside{.enter = stretch.nearest, .leave = stretch.farthest};
    for (std::size_t axis = 0; axis < 3; ++axis) inside.clip(ray, axis, bounds_.min[axis], bounds_.max[axis]);
    if (inside.empty()) return {};

    std::array<int, 2> position{};
    std::array<int, 2> step{};
    std::array<double, 2> next_border{infinity, infinity};
    std::array<double, 2> border_spacing{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double speed = ray.direction[axis];
        position[axis] = cell_along(axis, ray.at(inside.enter)[axis]);
        if (speed == 0) continue;
        step[axis] = speed > 0 ? 1 : -1;
        const double border = bounds_.min[axis] + (position[axis] + (speed > 0 ? 1 : 0)) * cell_size_;
        next_border[axis] = (border - ray.origin[axis]) / speed;
        border_spacing[axis] = cell_size_ / std::abs(speed);
    }

    for (double from = inside.enter;;) {
        const std::size_t axis = next_border[0] < next_border[1] ? 0 : 1;
        const double to = std::min(next_border[axis], inside.leave);
        const double low = ray.origin[2] + std::min(from * ray.direction[2], to * ray.direction[2]);
        const double high = ray.origin[2] + std::max(from * ray.direction[2], to * ray.direction[2]);
        const Cell& cell = cells_[position[1] * counts_[0] + position[0]];
        std::optional<Hit> first;
        if (low <= cell.ground_top) first = hit_ground(cell, ray, from, to);
        for (const Occupant& occupant : cell.occupants) {
            if (low > occupant.top || high < occupant.bottom) continue;
            const Stretch before_first{stretch.nearest, stretch.nearest_leaf, first ? first->range : to};
            if (auto hit = hit_body(occupant.body, ray, before_first, random)) first = hit;
        }
        position[axis] += step[axis];
        if (first || to >= inside.leave || position[axis] < 0 || position[axis] >= counts_[axis])
            return first;
        from = to;
        next_border[axis] += border_spacing[axis];
    }
}

}  // namespace pointcl::survey
