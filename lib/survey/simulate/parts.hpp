#pragma once

#include <cmath>

#include "survey/simulate/objects.hpp"

namespace pointcl::survey {

/// Adds solids in an object's own frame: x forward, z up from the ground.
class Parts {
public:
    /// The object stands `lift` above the ground, as on a pavement.
    Parts(World& world, const Place& place, double lift = 0)
        : world_(world), place_(place), ground_(world.height(place.x, place.y) + lift) {}

    void add(Shape shape, const Vector3& centre, const Vector3& half_size, const Material& material,
             double turn = 0) {
        const double cos = std::cos(place_.yaw);
        const double sin = std::sin(place_.yaw);
        const Vector3 placed{place_.x + cos * centre[0] - sin * centre[1],
                             place_.y + sin * centre[0] + cos * centre[1], ground_ + centre[2]};
        world_.solids.push_back({shape, placed, half_size, material, place_.yaw + turn});
    }

    void add_footed(Shape shape, double half_length, double half_width, double top,
                    const Material& material) {
        add(shape, {0, 0, (top - footing) / 2}, {half_length, half_width, (top + footing) / 2}, material);
    }

private:
    // How far walls, trunks and poles reach below their place, so that no gap opens on a slope.
    static constexpr double footing = 1.5;

    World& world_;
    Place place_;
    double ground_;
};

}  // namespace pointcl::survey
