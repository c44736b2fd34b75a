#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <pointcl/cloud.hpp>

#include "survey/simulate/random.hpp"
#include "survey/simulate/shapes.hpp"
#include "survey/simulate/world.hpp"

namespace pointcl::survey {

/// The ranges at which a ray can hit something.
struct Stretch {
    double nearest = 0;
    double nearest_leaf = 0;
    double farthest = 0;
};

struct Hit {
    double range = 0;
    double incidence = 1;  ///< The cosine of the angle between the ray and the surface's normal.
    Material material;
};

/// Follows rays through a plan grid whose cells each hold a patch of ground and the solids above it.
class RayCaster {
public:
    explicit RayCaster(const World& world);

    /// The first hit. `random` decides where the ray meets a leaf.
    [[nodiscard]] std::optional<Hit> cast(const Ray& ray, const Stretch& stretch, const Random& random) const;

    /// Every hit lies in this box.
    [[nodiscard]] const Box& bounds() const { return bounds_; }

private:
    struct Occupant {
        std::uint32_t body;
        double bottom;
        double top;
    };

    struct Cell {
        double x;  ///< Of its lower corner.
        double y;
        std::array<double, 4>
            ground;  ///< The height at (u, v) from that corner is g0 + g1 u + g2 v + g3 u v.
        double ground_top;
        std::vector<Occupant> occupants;
    };

    [[nodiscard]] int cell_along(std::size_t axis, double coordinate) const;
    [[nodiscard]] Cell& cell_at(int column, int row) { return cells_[row * counts_[0] + column]; }
    void add_ground(const World& world);
    void add_body(const Solid& solid);

    [[nodiscard]] std::optional<Hit> hit_ground(const Cell& cell, const Ray& ray, double from,
                                                double to) const;
    [[nodiscard]] std::optional<Hit> hit_body(std::uint32_t index, const Ray& ray, const Stretch& stretch,
                                              const Random& random) const;

    std::function<Material(double, double)> cover_;
    double cell_size_;
    std::array<int, 2> counts_;
    Box bounds_;
    std::vector<Cell> cells_;
    std::vector<Body> bodies_;
};

}  // namespace pointcl::survey
