#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <pointcl/point_view.hpp>

namespace pointcl::survey {

/// LAS 1.4 classes. The standard leaves 64 and above to users.
enum class Label : std::uint8_t {
    ground = 2,
    medium_vegetation = 4,
    high_vegetation = 5,
    building = 6,
    water = 9,
    road = 11,
    pavement = 64,
    car = 65,
    person = 66,
    pole = 67,
    furniture = 68,  ///< Bins, fences and low walls.
};

struct Material {
    Label label = Label::ground;
    double reflectance = 0.3;
    double echo_chance = 1;      ///< Below 1 for water and glass, which mirror most pulses away.
    double foliage = 0;          ///< Leaves met per metre inside the solid; 0 for a hard surface.
    std::uint32_t instance = 0;  ///< Of a drive's car or person.
};

enum class Shape { box, gable, cylinder, ellipsoid };

/// An upright shape that fills centre +- half_size, turned about z. A gable's ridge runs along its own x.
struct Solid {
    Shape shape = Shape::box;
    Vector3 centre{};
    Vector3 half_size{};
    Material material;
    double yaw = 0;
};

/// What a scanner sees. The ground covers |x| <= half_width and |y| <= half_depth; nothing lies beyond it.
struct World {
    double half_width = 0;
    double half_depth = 0;
    double cell_size = 2;  ///< The ground is bilinear between heights this far apart. It divides both sides.
    std::function<double(double x, double y)> height;
    std::function<Material(double x, double y)> cover;
    std::vector<Solid> solids;
};

}  // namespace pointcl::survey
